import type { Snapshot } from '#config';
import { type CallDetail, type CallSummaryPage, Fault } from '#contracts';
import type { Database } from '#event-store';
import {
  type CallRecord,
  findRefusal,
  historyOf,
  type JournalReader,
  listCalls,
  recordIdAt,
  scriptCallIdOf,
  type ScriptLog,
  startOfRecord,
} from '#journal';
import { resultOfRecord } from '../../calls/results.ts';
import {
  type Access,
  coversAgent,
  coversCall,
  MASTER,
  type Principal,
  requireEveryUser,
} from '../../calls/access.ts';

const PAGE_SIZE = 100;
const LATEST_MS = Date.UTC(3000, 0);
const RECORD_ID = /^[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f-]{22}$/;

export interface CallFilter {
  agent_id?: string;
  tool?: string;
  state?: string;
  /** An outcome, or the name of a group of them. */
  outcome?: string;
  since?: string;
  until?: string;
  page_token?: string;
  page_size?: number;
}

/** The journal for people: lists, newest first, and single calls in full. */
export class CallRecords {
  constructor(
    private readonly database: Database,
    private readonly reader: JournalReader,
    private readonly scriptLog: ScriptLog,
  ) {}

  async list(tenant: string, principal: Principal, filter: CallFilter): Promise<CallSummaryPage> {
    requireEveryUser(principal, 'list calls. Ask for one by its id');
    const size = filter.page_size ?? PAGE_SIZE;
    const rows = await listCalls(this.database, {
      tenant,
      from: filter.since ? idAtTime('since', filter.since) : recordIdAt(0),
      to: endOf(filter),
      agentIds: visibleAgents(principal, filter.agent_id),
      tool: filter.tool,
      state: filter.state,
      outcome: filter.outcome,
      countMax: size + 1,
    });
    const items = rows.slice(0, size);
    return { items, next_page_token: rows.length > size ? (items.at(-1)?.record_id ?? '') : '' };
  }

  /** Takes a call id or a record id. */
  async show(access: Access, id: string): Promise<CallDetail> {
    const { tenant, snapshot } = access;
    const record = await this.find(tenant, id);
    if (!record || !coversCall(access, record.opened.agent_id, record.person)) {
      throw new Fault('not_found', 'No call has this id. An old refusal goes by its record id.');
    }
    return this.detailOf(record, snapshot);
  }

  async details({ items }: CallSummaryPage, snapshot: Snapshot): Promise<CallDetail[]> {
    const details: CallDetail[] = [];
    for (const record of await Promise.all(
      items.map(({ record_id }) => this.reader.load(record_id)),
    )) {
      if (record) details.push(await this.detailOf(record, snapshot));
    }
    return details;
  }

  private async find(tenant: string, id: string): Promise<CallRecord | undefined> {
    const record = (await this.reader.find(tenant, id)) ?? (await this.reader.load(id));
    if (record?.tenant === tenant) return record;
    const refusal = await findRefusal(this.database, tenant, id);
    return refusal ? this.reader.load(refusal) : undefined;
  }

  private async detailOf(record: CallRecord, { keys }: Snapshot): Promise<CallDetail> {
    const { recordId, opened, state } = record;
    const { events, payload } = await historyOf(this.database, record);
    const result = resultOfRecord(record);
    return {
      call: {
        record_id: recordId,
        call_id: opened.call_id,
        started_at: startOfRecord(recordId),
        agent_id: opened.agent_id,
        tool: opened.tool,
        state: result.state,
        outcome: state.status === 'finished' ? state.outcome : '',
        duration_ms: Number(events.at(-1)?.data.duration_ms ?? 0),
        script_call_id: scriptCallIdOf(opened),
      },
      inner_calls: opened.is_script
        ? await this.scriptLog.callsOf(record, opened.call_id)
        : undefined,
      asked_by: payload.by ?? [MASTER, ...keys].find(({ id }) => id === opened.key_id)?.name ?? '',
      context: payload.caller?.context,
      args: payload.args,
      argument_redactions: opened.argument_redactions,
      is_excerpt: opened.is_excerpt,
      verdict: opened.verdict,
      steps: payload.steps ?? [],
      revision: opened.revision,
      result,
      changes: state.status === 'finished' ? state.changes : undefined,
      events,
      trace_id: record.traceparent.split('-')[1] ?? '',
    };
  }
}

function visibleAgents(principal: Principal, agentId: string | undefined): string[] | undefined {
  if (agentId !== undefined) return coversAgent(principal, agentId) ? [agentId] : [];
  return principal.agentIds.length > 0 ? principal.agentIds : undefined;
}

function idAtTime(name: string, time: string): string {
  const timeMs = Date.parse(time);
  if (!Number.isNaN(timeMs)) return recordIdAt(Math.min(timeMs, LATEST_MS));
  throw new Fault('bad_request', `${name} must be a time such as 2026-01-05T09:00:00Z.`);
}

function endOf({ until, page_token }: CallFilter): string {
  const end = until ? idAtTime('until', until) : recordIdAt(LATEST_MS);
  if (!page_token) return end;
  if (RECORD_ID.test(page_token)) return page_token < end ? page_token : end;
  throw new Fault('bad_request', 'page_token must be the next_page_token of the page before.');
}
