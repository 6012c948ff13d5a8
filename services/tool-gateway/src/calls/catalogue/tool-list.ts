import {
  type ListedTool,
  type ListToolsRequest,
  MESSAGE_BYTES_MAX,
  type ToolList,
  type ToolSpec,
} from '#contracts';
import { hasOwnSchema, strictSchema } from './model-schemas.ts';

const PAGE_BYTES_MAX = MESSAGE_BYTES_MAX - 1_024;

/** As many tools as one message holds. The token is the last name sent, so it never goes stale. */
export function pageOfTools(tools: ToolSpec[], { page_token, strict }: ListToolsRequest): ToolList {
  const page: ListedTool[] = [];
  let bytes = 0;
  for (const spec of tools) {
    const { name, description, parameters, capability, groups } = spec;
    if (name <= page_token) continue;
    const form = strict && hasOwnSchema(spec) && { parameters: strictSchema(parameters), strict };
    const tool = { name, description, parameters, capability, groups, ...form };
    bytes += Buffer.byteLength(JSON.stringify(tool)) + 1;
    const last = page.at(-1);
    if (last && bytes > PAGE_BYTES_MAX) return { tools: page, next_page_token: last.name };
    page.push(tool);
  }
  return { tools: page, next_page_token: '' };
}
