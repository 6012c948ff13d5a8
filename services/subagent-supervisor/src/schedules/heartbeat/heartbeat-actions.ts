import type { ConfigCache } from '#config-cache';
import { Fault } from '#contracts';
import type { Database, Transaction } from '#event-store';
import type { ToolContext } from '#tool-kit';
import { CHECKLIST_BYTES_MAX, CHECKLIST_FILE } from '#workspace';
import type { RemoteWorkspace, Workspaces } from '../../files/workspaces.ts';
import { ownerOf } from '../../sessions/scope.ts';
import { needed } from '../cron/cron-job.ts';
import { isLive } from '../schedule.decider.ts';
import { heartbeatIdOf, type ScheduleLedger } from '../schedule-ledger.ts';
import type { ScheduleLog } from '../schedule-log.ts';
import { readChecklist, rightsOf } from '../schedule-order.ts';
import type { LiveSchedule } from '../schedule.types.ts';
import type { HeartbeatArguments } from './heartbeat-arguments.ts';
import { firstDraft, settingsOf, withSettings } from './heartbeat-settings.ts';

const READING_ACTIONS = new Set(['status', 'get', 'get_checklist', 'logs']);

interface Place {
  tenant: string;
  id: string;
  owner: string;
}

/** Answers the calls of `heartbeat`. */
export class HeartbeatActions {
  constructor(
    private readonly ledger: ScheduleLedger,
    private readonly log: ScheduleLog,
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly workspaces: Workspaces,
  ) {}

  async answer(args: HeartbeatArguments, call: ToolContext): Promise<object> {
    const { tenant, context, subagent } = call.caller;
    // A check-in is no subagent, so it would have the tools that its maker was denied.
    if (subagent && !READING_ACTIONS.has(args.action)) {
      throw new Fault('denied', 'A subagent may only read the heartbeat. Leave it to your parent.');
    }
    const owner = ownerOf(await this.config.cipherOf(tenant), context);
    const place = { tenant, owner, id: heartbeatIdOf(tenant, context.agent_id, owner) };
    const change = (settings: Partial<HeartbeatArguments>): Promise<LiveSchedule> =>
      this.ledger.transact(tenant, (tx) => this.set(tx, place, settings, call));
    const found = await this.ledger.find(this.database, tenant, place.id);
    const heartbeat = isLive(found) ? found : undefined;
    const workspace = this.workspaces.of(tenant, context);
    switch (args.action) {
      case 'status':
      case 'get':
        return heartbeat ? settingsOf(heartbeat) : { configured: false, enabled: false };
      case 'set':
        return settingsOf(await change(args));
      case 'toggle':
        return settingsOf(await change({ enabled: needed(args.enabled, 'enabled') }));
      case 'set_checklist': {
        const saved = await saveChecklist(args.content, workspace);
        // The checklist steers the runs, so they get no more rights than its author has.
        if (heartbeat) await change({});
        return saved;
      }
      case 'get_checklist':
        return { path: CHECKLIST_FILE, ...(await readChecklist(workspace)) };
      case 'test':
        if (heartbeat) return this.test(place);
        throw new Fault('tool_failed', 'There is no heartbeat to test. Use set first.');
      case 'logs':
        if (heartbeat) return this.log.read(heartbeat, args.limit, args.offset);
        return { entries: [], count: 0, total: 0 };
    }
  }

  private async set(
    tx: Transaction,
    place: Place,
    settings: Partial<HeartbeatArguments>,
    call: ToolContext,
  ): Promise<LiveSchedule> {
    const found = await this.ledger.find(tx, place.tenant, place.id);
    const before = isLive(found) ? found : firstDraft(call, place.owner, this.ledger.nowMs);
    const { plan, brief } = withSettings(before, settings);
    return this.ledger.save(tx, place, plan, { ...brief, ...rightsOf(call.caller, brief) });
  }

  private async test(place: Place): Promise<object> {
    const run_id = await this.ledger.transact(place.tenant, (tx) =>
      this.ledger.advance(tx, place, true),
    );
    return run_id ? { ran: true, run_id } : { ran: false, reason: 'already-running' };
  }
}

async function saveChecklist(
  content: string | undefined,
  workspace: RemoteWorkspace,
): Promise<object> {
  if (content === undefined) throw new Fault('invalid_arguments', 'content is required.');
  const bytes = Buffer.byteLength(content);
  if (bytes > CHECKLIST_BYTES_MAX) {
    throw new Fault(
      'too_large',
      `A checklist is at most ${CHECKLIST_BYTES_MAX} bytes. Shorten it.`,
    );
  }
  await workspace.saveChecklist(content);
  return { saved: true, path: CHECKLIST_FILE, bytes };
}
