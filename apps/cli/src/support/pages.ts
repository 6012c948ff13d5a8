import type { Api } from './api.ts';

/** The most that `--limit` takes. */
export const LISTED_MAX = 10_000;

/** Follows a paged list to its end, or until it has `limit` items. */
export async function readPages<Item>(
  api: Api,
  route: string,
  query: Record<string, string | undefined> = {},
  limit = Infinity,
): Promise<Item[]> {
  const items: Item[] = [];
  let page_token: string | undefined;
  do {
    const page: { items: Item[]; next_page_token: string } = await api.request('GET', route, {
      query: { ...query, page_token },
    });
    items.push(...page.items);
    page_token = page.next_page_token;
  } while (page_token && items.length < limit);
  return items.slice(0, limit);
}
