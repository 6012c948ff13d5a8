const PAGE_SIZE_DEFAULT = 100;
const PAGE_SIZE_MAX = 500;
const PAGE_BYTES_MAX = 700 * 1024;

export interface PageRequest {
  page_token: string;
  page_size: number;
}

export const sizeOf = ({ page_size }: PageRequest): number =>
  Math.min(page_size || PAGE_SIZE_DEFAULT, PAGE_SIZE_MAX);

/** The name after which the page starts. */
export const cursorOf = ({ page_token }: PageRequest): string =>
  Buffer.from(page_token, 'base64url').toString().replaceAll('\0', '');

/** Cuts a page from the items after the cursor. Give it one more than the size, if there is one. */
export function pageOf<Item>(
  request: PageRequest,
  candidates: Item[],
  nameOf: (item: Item) => string,
): { items: Item[]; next_page_token: string } {
  const items: Item[] = [];
  let bytes = 0;
  for (const item of candidates.slice(0, sizeOf(request))) {
    bytes += Buffer.byteLength(JSON.stringify(item));
    if (bytes > PAGE_BYTES_MAX && items.length > 0) break;
    items.push(item);
  }
  const last = items.length < candidates.length ? items.at(-1) : undefined;
  return { items, next_page_token: last ? Buffer.from(nameOf(last)).toString('base64url') : '' };
}
