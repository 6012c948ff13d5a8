import { type ListedTool, MESSAGE_BYTES_MAX, type ToolList, type ToolSpec } from '#contracts';

const PAGE_BYTES_MAX = MESSAGE_BYTES_MAX - 1_024;

/** As many tools as one message holds. The token is the last name sent, so it never goes stale. */
export function pageOfTools(tools: ToolSpec[], pageToken: string): ToolList {
  const page: ListedTool[] = [];
  let bytes = 0;
  for (const { name, description, parameters, capability, groups } of tools) {
    if (name <= pageToken) continue;
    const tool = { name, description, parameters, capability, groups };
    bytes += Buffer.byteLength(JSON.stringify(tool)) + 1;
    const last = page.at(-1);
    if (last && bytes > PAGE_BYTES_MAX) return { tools: page, next_page_token: last.name };
    page.push(tool);
  }
  return { tools: page, next_page_token: '' };
}
