import { type Location, useSearchParams } from 'react-router';
import { useTenant } from '../api/hooks.ts';

type Values = Record<string, string | undefined>;

interface Address {
  get: (name: string) => string;
  /** A link to this view with some parameters changed. An empty one is removed. */
  with: (changes: Values) => string;
  set: (changes: Values, options?: { replace?: boolean }) => void;
}

function queryOf(changes: Values, base?: URLSearchParams): string {
  const query = new URLSearchParams(base);
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  return query.size > 0 ? `?${query}` : '';
}

/** Filters and the open drawer live in the query, so that every view has its own URL. */
export function useAddress(): Address {
  const [query, setQuery] = useSearchParams();
  return {
    get: (name) => query.get(name) ?? '',
    with: (changes) => queryOf(changes, query) || '?',
    set: (changes, options) => setQuery(queryOf(changes, query), options),
  };
}

/** The view and the drawer that an address shows, whatever its filters. */
export function placeOf({ pathname, search }: Location): string {
  const query = new URLSearchParams(search);
  return [pathname, query.get('open'), query.get('new')].join(' ');
}

export const homeOf = (tenant: string): string => `/console/${encodeURIComponent(tenant)}`;

/** Makes links to the current tenant's views. */
export function useLinks(): (view: string, query?: Values) => string {
  const home = homeOf(useTenant());
  return (view, query = {}) => `${home}${view && '/'}${view}${queryOf(query)}`;
}

export const agentView = (agentId: string): string => `agents/${encodeURIComponent(agentId)}`;
