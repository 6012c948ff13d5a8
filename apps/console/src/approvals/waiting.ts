import type { CallDetail, McpAccessRequest } from '../api/generated/api.ts';
import { type List, useMay, useList } from '../api/hooks.ts';

const REFRESH_MS = 4_000;
const PAGE_SIZE = 25;

interface Waiting {
  calls: List<CallDetail>;
  requests: List<McpAccessRequest>;
  /** How many there are of both. Empty for none. */
  tally: string;
}

/** The length of a list as far as it has been read. */
export const sizeOf = ({ data, loadMore }: Pick<List<unknown>, 'data' | 'loadMore'>): string =>
  data ? `${data.length}${loadMore ? '+' : ''}` : '–';

export function useWaiting(): Waiting {
  const calls = useList(
    'GET ~/approvals',
    { page_size: PAGE_SIZE },
    { refreshMs: REFRESH_MS, enabled: useMay('GET ~/approvals') },
  );
  const requests = useList(
    'GET ~/mcp/requests',
    { status: 'pending', page_size: PAGE_SIZE },
    { refreshMs: REFRESH_MS, enabled: useMay('GET ~/mcp/requests') },
  );
  const data = [...(calls.data ?? []), ...(requests.data ?? [])];
  const loadMore = calls.loadMore ?? requests.loadMore;
  return { calls, requests, tally: data.length > 0 ? sizeOf({ data, loadMore }) : '' };
}
