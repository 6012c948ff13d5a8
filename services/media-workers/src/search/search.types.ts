import type { Adapter, Attempt } from '../chain/chain.types.ts';

export interface SearchLocale {
  country?: string;
  search_lang?: string;
  ui_lang?: string;
}

export interface SearchRequest extends SearchLocale {
  query: string;
  count: number;
  /** `pd`, `pw`, `pm`, `py`, or `YYYY-MM-DDtoYYYY-MM-DD`. */
  freshness?: string;
}

export interface SearchHit {
  title: string;
  url: string;
  snippet: string;
}

export type SearchAdapter = Adapter<SearchRequest, SearchHit[]>;

export const PERIODS: Record<string, { name: string; days: number }> = {
  pd: { name: 'day', days: 1 },
  pw: { name: 'week', days: 7 },
  pm: { name: 'month', days: 31 },
  py: { name: 'year', days: 365 },
};

export function dateRange(freshness = ''): { from: string; to: string } | undefined {
  const [from, to] = freshness.split('to');
  return from && to ? { from, to } : undefined;
}

/** `ui_lang` is left out, since it changes nothing that a model is shown. */
export function noteUnused(asked: SearchLocale, used: SearchLocale, { http, note }: Attempt): void {
  for (const name of ['country', 'search_lang'] as const) {
    if (!asked[name] || used[name]) continue;
    const filter = `${name} ${JSON.stringify(asked[name])}`;
    note(`${http.account.provider} cannot search by ${filter}. Say it in the query instead.`);
  }
}
