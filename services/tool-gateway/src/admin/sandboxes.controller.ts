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
  constructor(
    private readonly bus: Bus,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  @Serves(LiveSandboxes.list)
  async list(search: SandboxSearch): Promise<SandboxList> {
    await this.config.snapshot(search.tenant);
    const replicas = await replicasOf(this.bus, Sandboxes.list.owner);
    if (replicas.length === 0)
      throw new Fault('unavailable', 'No replica of secure-cli-exec answers.');
    const answers = await Promise.allSettled(
      replicas.map(({ id: to }) =>
        this.bus.request(Sandboxes.list, search, { to, timeoutMs: LIST_MS_MAX }),
      ),
    );
    const lists = answers.flatMap((answer) =>
      answer.status === 'fulfilled' ? [answer.value] : [],
    );
    return {
      items: await this.withCommands(
        search.tenant,
        firstSandboxes(lists.flatMap(({ items }) => items)),
      ),
      count: lists.reduce((sum, { count }) => sum + count, 0),
      warnings: lists.length < replicas.length ? [INCOMPLETE] : [],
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
        // Nobody listens, so the replica has gone, and its sandboxes with it.
        if (isFault(error, 'unavailable') && this.bus.isConnected) return { stopped: false };
        throw error;
      });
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
