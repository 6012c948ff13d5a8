import { Controller } from '@nestjs/common';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import {
  Fault,
  firstSandboxes,
  isFault,
  type LiveSandbox,
  LiveSandboxes,
  type SandboxList,
  Sandboxes,
  type SandboxReference,
  type SandboxSearch,
  type SandboxStop,
} from '#contracts';
import { Database } from '#event-store';
import { argumentsOf } from '#journal';
import { log } from '#telemetry';
import type { Principal } from '../calls/access.ts';
import { Serves } from '../front-ends/serves.decorator.ts';
import { replicasOf } from './overview/roll-call.ts';
import { gistOf } from './records/gist.ts';

const LIST_MS_MAX = 8_000;
const STOP_MS_MAX = 60_000;
const INCOMPLETE =
  'A replica of secure-cli-exec did not answer, so its sandboxes are missing here.';

@Controller()
export class SandboxesController {
  /** A busy one can miss a roll call, so each is remembered until it has gone. */
  private readonly replicas = new Set<string>();

  constructor(
    private readonly bus: Bus,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  @Serves(LiveSandboxes.list)
  async list(search: SandboxSearch): Promise<SandboxList> {
    await this.config.snapshot(search.tenant);
    for (const { id } of await replicasOf(this.bus, Sandboxes.list.owner)) this.replicas.add(id);
    const answers = await Promise.all([...this.replicas].map((to) => this.listOf(to, search)));
    const lists = answers.filter((answer) => typeof answer === 'object');
    if (lists.length === 0)
      throw new Fault('unavailable', 'No replica of secure-cli-exec answers.');
    return {
      items: await this.withCommands(
        search.tenant,
        firstSandboxes(lists.flatMap(({ items }) => items)),
      ),
      count: lists.reduce((sum, { count }) => sum + count, 0),
      warnings: answers.includes('silent') ? [INCOMPLETE] : [],
    };
  }

  @Serves(LiveSandboxes.stop)
  async stop(reference: SandboxReference, principal: Principal): Promise<SandboxStop> {
    const { tenant, id, process_id } = reference;
    await this.config.snapshot(tenant);
    // A sandbox's id ends with its replica's.
    const to = /^[\da-f]+-([\w-]{1,64})$/.exec(id)?.[1];
    if (!to) throw new Fault('not_found', 'No sandbox has this id. Take one from the list.');
    log.info(
      { tenant, id, process_id, key_id: principal.id },
      'An administrator stops a sandbox or process',
    );
    return this.bus
      .request(Sandboxes.stop, reference, { to, timeoutMs: STOP_MS_MAX })
      .catch((error: unknown) => {
        if (this.hasGone(error)) return { stopped: false };
        throw error;
      });
  }

  private listOf(to: string, search: SandboxSearch): Promise<SandboxList | 'silent' | 'gone'> {
    return this.bus
      .request(Sandboxes.list, search, { to, timeoutMs: LIST_MS_MAX })
      .catch((error: unknown) => {
        if (!this.hasGone(error)) return 'silent';
        this.replicas.delete(to);
        return 'gone';
      });
  }

  /** Nobody listens, so the replica has gone, and its sandboxes with it. */
  private hasGone(error: unknown): boolean {
    return isFault(error, 'unavailable') && this.bus.isConnected;
  }

  /** The journal has each command scrubbed, which the replica that runs it has not. */
  private async withCommands(tenant: string, sandboxes: LiveSandbox[]): Promise<LiveSandbox[]> {
    const recordIds = sandboxes.flatMap(({ processes }) => processes.map((it) => it.record_id));
    const args = await argumentsOf(this.database, tenant, recordIds);
    return sandboxes.map((sandbox) => ({
      ...sandbox,
      processes: sandbox.processes.map((it) => ({
        ...it,
        command: gistOf(args.get(it.record_id)),
      })),
    }));
  }
}
