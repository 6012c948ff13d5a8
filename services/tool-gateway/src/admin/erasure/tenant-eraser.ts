import type { Bus } from '#bus';
import type { Removal } from '#contracts';
import type { Database } from '#event-store';
import { eraseTenantTraces, type OpenCalls, withdrawEvents } from '#journal';
import type { RemovalHook, ServiceSettings } from '#service';
import { eraseTenantFiles } from '#workspace';
import type { CallOutcomes } from '../../calls/call-outcomes.ts';
import { endSandboxes } from './sandbox-ender.ts';

/** What removing a tenant takes in the gateway, beyond deleting the rows that name it. */
export class TenantEraser implements RemovalHook {
  readonly streamTypes = ['call', 'usage'];

  constructor(
    private readonly database: Database,
    private readonly bus: Bus,
    private readonly outcomes: CallOutcomes,
    private readonly openCalls: OpenCalls,
    private readonly settings: ServiceSettings,
  ) {}

  async *prepare({ tenant, naming_key }: Removal): AsyncGenerator<void> {
    while ((await this.openCalls.matching({ tenant })).length > 0) {
      await this.outcomes.cancelAll({ tenant }, 'the removal of the tenant');
      yield;
    }
    // An event that is still in the outbox would be sealed and published after the rest has gone.
    yield* withdrawEvents(this.database, tenant);
    await eraseTenantTraces(this.database, tenant);
    await endSandboxes(this.bus, this.settings.workspaceRoot, naming_key, { tenant });
    await eraseTenantFiles(this.settings.workspaceRoot, naming_key, tenant);
    yield;
  }
}
