import { setImmediate as breathe } from 'node:timers/promises';
import type { Snapshot } from '#config';
import {
  Admin,
  type CallOpened,
  parseMessage,
  type PreviewRequest,
  type SimulationPage,
} from '#contracts';
import type { Database } from '#event-store';
import { badPageToken, firstWindow, type OpeningPayload, rangeOf, type Window } from '#journal';
import type { PolicyClient } from '../kit/policy-client.ts';
import type { Dispatcher } from '../../calls/dispatcher.ts';
import type { Catalogue } from '../../calls/catalogue/catalogue.ts';
import { ReplayJudge } from './replay-judge.ts';
import { Tally } from './tally.ts';

const PAGE_MS = 1_000;
const CHANGES_PER_PAGE_MAX = 1_000;
/** How long a replay keeps the thread before real calls get their turn. */
const TURN_MS = 2;
const CALLS_COUNTED_MAX = 10_000_000;

interface Opening {
  stream_id: string;
  data: string;
  payload: string | null;
}

interface Step {
  openings: Opening[];
  to: string;
}

const OPENINGS_SQL = `
  SELECT stream_id, data, payload FROM gateway.call_events
  WHERE tenant = $1 AND stream_id >= $2 AND stream_id < $3 AND version = 1 ORDER BY stream_id`;
const COUNT_SQL = `
  SELECT count(*) FROM (
    SELECT FROM gateway.call_events
    WHERE tenant = $1 AND stream_id >= $2 AND stream_id < $3 AND outcome IS NOT NULL LIMIT $4) AS call`;

/** Replays a tenant's journal under the configuration that a file would produce. It saves nothing. */
export class Simulator {
  constructor(
    private readonly database: Database,
    private readonly policy: PolicyClient,
    private readonly catalogue: Catalogue,
    private readonly dispatcher: Dispatcher,
  ) {}

  async page(
    proposal: PreviewRequest,
    span: { since?: string; until?: string; page_token?: string },
    pageMs: number = PAGE_MS,
  ): Promise<SimulationPage> {
    const { tenant } = proposal;
    const range = span.page_token ? parseToken(span.page_token) : rangeOf(span);
    const preview = await this.policy.ask(Admin.preview, proposal);
    const snapshot = preview.snapshot as unknown as Snapshot;
    const judge = new ReplayJudge(snapshot, this.catalogue, this.dispatcher.workspaceRoot);

    const endMs = performance.now() + pageMs;
    const tally = new Tally();
    let reached = range.from;
    for (let step: Step | undefined = await this.read(tenant, range); step;) {
      reached = step.to;
      const hasRoom = performance.now() < endMs && tally.changes.size < CHANGES_PER_PAGE_MAX;
      const rest = hasRoom && reached < range.to ? { from: reached, to: range.to } : undefined;
      // Postgres finds the next calls while these are judged.
      [step] = await Promise.all([
        rest && this.read(tenant, rest),
        replay(step.openings, judge, tally),
      ]);
    }
    return {
      counts: tally.counts,
      changes: [...tally.changes.values()],
      warnings: preview.warnings,
      calls_expected: span.page_token ? undefined : await this.count(tenant, range),
      next_page_token: reached < range.to ? `${reached}.${range.to}` : '',
    };
  }

  private async read(tenant: string, range: Window): Promise<Step> {
    const { from, to } = await firstWindow(this.database, tenant, range);
    return { to, openings: await this.database.query<Opening>(OPENINGS_SQL, [tenant, from, to]) };
  }

  private async count(tenant: string, { from, to }: Window): Promise<number> {
    const values = [tenant, from, to, CALLS_COUNTED_MAX];
    const [row] = await this.database.query<{ count: number }>(COUNT_SQL, values);
    return row?.count ?? 0;
  }
}

async function replay(openings: Opening[], judge: ReplayJudge, tally: Tally): Promise<void> {
  let turnEndMs = performance.now() + TURN_MS;
  for (const opening of openings) {
    await replayOne(opening, judge, tally);
    if (performance.now() < turnEndMs) continue;
    await breathe();
    turnEndMs = performance.now() + TURN_MS;
  }
}

async function replayOne(opening: Opening, judge: ReplayJudge, tally: Tally): Promise<void> {
  const opened = JSON.parse(opening.data) as CallOpened;
  if (opened.verdict === '') return tally.count('never_judged');
  if (opening.payload === null) return tally.count('erased');
  const payload = parseMessage(opening.payload) as OpeningPayload;
  const ruling = await judge.judge(opened, payload);
  if (!ruling) return tally.count('redacted');
  tally.compare(opening.stream_id, opened, payload.args, ruling);
}

function parseToken(token: string): Window {
  const [, from, to] = /^([\da-f-]{13,36})\.([\da-f-]{13})$/.exec(token) ?? [];
  if (!from || !to) throw badPageToken();
  return { from, to };
}
