import { randomUUID } from 'node:crypto';
import type { Bus } from '#bus';
import { pause, Repeater } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { type Removal, type RemovalClaim, Removals } from '#contracts';
import { type Database, deleteTenantRows, forgetHandledEvents, purgeOrOwe } from '#event-store';
import { log } from '#telemetry';
import type { RemovalHook, ServiceDefinition } from './definition.ts';

/** For a change that was missed, or a step that failed. */
const ROUND_MS = 10_000;
const ASK_AGAIN_MS = 250;

/** Clears removed tenants out of one service's schemas and event streams. It can be cut off anywhere. */
export class TenantPurger extends Repeater {
  private readonly replica = randomUUID();
  private stopListening?: () => void;

  constructor(
    private readonly definition: ServiceDefinition,
    private readonly bus: Bus,
    private readonly config: ConfigCache,
    private readonly database: Database,
    private readonly hook?: RemovalHook,
  ) {
    super('Clearing out removed tenants', ROUND_MS, () => this.round());
  }

  override start(): void {
    this.stopListening = this.config.onChange(() => this.wake());
    super.start();
  }

  override stop(): Promise<void> {
    this.stopListening?.();
    return super.stop();
  }

  private claim(): Promise<RemovalClaim> {
    return this.bus.request(Removals.claim, {
      service: this.definition.name,
      replica: this.replica,
    });
  }

  private async round(): Promise<boolean> {
    if (!this.config.isConfirmed) return false;
    const { removal, ask_again } = await this.claim();
    if (ask_again) await pause(ASK_AGAIN_MS);
    if (!removal) return ask_again;
    const { tenant, revision } = removal;
    for await (const _ of this.steps(removal)) {
      if (this.stopped || (await this.claim()).removal?.revision !== revision) return true;
    }
    await this.bus.request(Removals.finish, { service: this.definition.name, revision });
    log.info({ tenant, service: this.definition.name }, "A removed tenant's data is gone");
    return true;
  }

  private async *steps(removal: Removal): AsyncGenerator<void> {
    if (this.hook) yield* this.hook.prepare(removal);
    for (const { name, events } of this.definition.schemas ?? []) {
      yield* deleteTenantRows(this.database, name, removal.tenant);
      if (!events) continue;
      for (const streamType of [...events.streamTypes, ...(this.hook?.streamTypes ?? [])]) {
        const purge = { stream_type: streamType, removed_tenant: removal.tenant };
        await purgeOrOwe(this.bus.connection, this.database, name, purge);
        yield;
      }
      await forgetHandledEvents(this.database, name, removal.tenant);
    }
  }
}
