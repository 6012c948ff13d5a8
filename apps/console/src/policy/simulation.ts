import { type JsonObject, type Reply, request } from '../api/client.ts';
import type { SimulatedChange, SimulationCounts } from '../api/generated/api.ts';

export const DAYS_REPLAYED = 7;
const PAGES_MAX = 20;
const DAY_MS = 86_400_000;

type Page = Reply<'POST ~/simulate'>;

export interface Simulation {
  count: (name: keyof SimulationCounts) => number;
  changes: SimulatedChange[];
  warnings: string[];
  /** Whether there were more calls than the console replays. */
  isPartial: boolean;
}

/** Judges the tenant's recent calls by its saved configuration, and by what `propose` makes of it. */
export async function simulate(
  tenant: string,
  propose: (stored: JsonObject) => JsonObject,
): Promise<Simulation> {
  const stored = await request<Reply<'GET ~'>>(tenant, 'GET ~');
  const document = { tenants: { [tenant]: propose(stored.value) } };
  const since = new Date(Date.now() - DAYS_REPLAYED * DAY_MS).toISOString();
  const pages: Page[] = [];
  let page_token: string | undefined;
  do {
    const body = { document, prune: true, against_saved: true, since, page_token };
    const page = await request<Page>(tenant, 'POST ~/simulate', { body });
    pages.push(page);
    page_token = page.next_page_token;
  } while (page_token && pages.length < PAGES_MAX);
  return {
    count: (name) => pages.reduce((sum, { counts }) => sum + counts[name], 0),
    changes: merged(pages.flatMap(({ changes }) => changes)),
    warnings: [...new Set(pages.flatMap(({ warnings }) => warnings))],
    isPartial: Boolean(page_token),
  };
}

export const keyOf = ({ agent_id, tool, before, after }: SimulatedChange): string =>
  JSON.stringify([agent_id, tool, before, after]);

function merged(changes: SimulatedChange[]): SimulatedChange[] {
  const byKey = new Map<string, SimulatedChange>();
  for (const change of changes) {
    const earlier = byKey.get(keyOf(change));
    byKey.set(
      keyOf(change),
      earlier ? { ...earlier, calls: earlier.calls + change.calls } : change,
    );
  }
  return [...byKey.values()].sort((left, right) => right.calls - left.calls);
}
