import { Controller } from '@nestjs/common';
import {
  type CallSummary,
  type RecentSession,
  type RecentSessionPage,
  type RecentSessionsInput,
  type TimelineEntry,
  type TimelineInput,
  type TimelinePage,
  Timelines,
} from '#contracts';
import { Database } from '#event-store';
import { type Origin, originsOf } from '#journal';
import type { Access, Principal } from '../../calls/access.ts';
import { Authenticator } from '../../calls/authenticator.ts';
import { Serves } from '../../front-ends/serves.decorator.ts';
import { Undo } from '../../hosted/undo/undo.ts';
import { type CallFilter, CallRecords } from './call-records.ts';
import { changesOf } from './changed-files.ts';
import { briefly, gistOf } from './gist.ts';

const PAGE_SIZE = 50;
const FILES_MAX = 20;
/** A session's key is erasable text, which no index holds, so calls are searched in batches. */
const BATCH_SIZE = 500;
const BATCHES_MAX = 10;

type Found = Origin & { call: CallSummary };

const sessionOf = (agentId: string, { session_key, user_id }: Origin): string =>
  JSON.stringify([agentId, session_key, session_key ? '' : user_id]);

@Controller()
export class TimelinesController {
  constructor(
    private readonly records: CallRecords,
    private readonly database: Database,
    private readonly authenticator: Authenticator,
    private readonly undo: Undo,
  ) {}

  @Serves(Timelines.list)
  async list(
    { tenant, search, ...filter }: RecentSessionsInput,
    principal: Principal,
  ): Promise<RecentSessionPage> {
    const access = await this.authenticator.enter(principal, tenant);
    const seen = new Set<string>();
    const { items, next_page_token } = await this.search(access, filter, (found) => {
      const session = sessionOf(found.call.agent_id, found);
      const matches = found.session_key.includes(search) || found.user_id.includes(search);
      if (!matches || seen.has(session)) return false;
      seen.add(session);
      return true;
    });
    const sessions = items.map(({ call, ...origin }): RecentSession => ({
      ...origin,
      last_call: call,
    }));
    return { items: sessions, next_page_token };
  }

  @Serves(Timelines.show)
  async show(input: TimelineInput, principal: Principal): Promise<TimelinePage> {
    const { tenant, agent_id, until, page_token } = input;
    const access = await this.authenticator.enter(principal, tenant);
    const session = sessionOf(agent_id, input);
    const { items, next_page_token } = await this.search(
      access,
      { agent_id, until, page_token },
      (found) => sessionOf(agent_id, found) === session,
    );
    const calls = { items: items.map(({ call }) => call), next_page_token };
    const entries: TimelineEntry[] = [];
    for (const detail of await this.records.details(calls, access.snapshot)) {
      const changes = await changesOf(detail, access, this.undo);
      entries.push({
        call: detail.call,
        user_id: detail.context?.user_id ?? '',
        gist: gistOf(detail.args),
        problem: briefly(detail.result.error?.message ?? ''),
        changes: changes && { ...changes, files: changes.files.slice(0, FILES_MAX) },
      });
    }
    return { items: entries, next_page_token };
  }

  private async search(
    { tenant, principal }: Access,
    filter: CallFilter,
    isWanted: (found: Found) => boolean,
  ): Promise<{ items: Found[]; next_page_token: string }> {
    const items: Found[] = [];
    let { page_token = '' } = filter;
    for (let batch = 0; batch < BATCHES_MAX; batch += 1) {
      const page = await this.records.list(tenant, principal, {
        ...filter,
        page_token,
        page_size: BATCH_SIZE,
      });
      const origins = await originsOf(
        this.database,
        tenant,
        page.items.map(({ record_id }) => record_id),
      );
      for (const call of page.items) {
        const origin = origins.get(call.record_id);
        const found = origin && { ...origin, call };
        if (!found || !isWanted(found)) continue;
        const last = items[PAGE_SIZE - 1];
        if (last) return { items, next_page_token: last.call.record_id };
        items.push(found);
      }
      page_token = page.next_page_token;
      if (!page_token) break;
    }
    return { items, next_page_token: page_token };
  }
}
