import type { Adapter } from '../chain/chain.types.ts';

export interface SearchRequest {
  query: string;
  count: number;
  country?: string;
  search_lang?: string;
  ui_lang?: string;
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
