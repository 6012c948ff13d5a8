import { z } from 'zod';
import type { Bus } from '#bus';
import { refuse } from '#contracts';
import { defineTool } from '#tool-kit';
import { completionOf, contentFields } from './content-fields.ts';
import { CONTENT_TIMEOUT_MS, ServerContent } from './server-content.ts';

export const mcpPromptsTool = defineTool({
  name: 'mcp_prompts',
  description:
    'List the prompts of connected MCP servers, or get one with its arguments filled in. ' +
    'complete suggests values for an argument.',
  capability: 'mcp-bridged',
  groups: ['mcp'],
  requires: 'mcp',
  timeoutMs: CONTENT_TIMEOUT_MS,
  input: z.strictObject({
    action: z.enum(['list', 'get', 'complete']),
    name: z.string().min(1).max(1_024).optional().describe("The prompt's name, as listed."),
    ...contentFields,
  }),
  async run(args, context, { bus }: { bus: Bus }) {
    const { action, server, name, offset } = args;
    const content = new ServerContent(bus, 'mcp_prompts', context);
    if (action === 'list') return content.list(server, { prompts: 'prompts/list' }, offset);
    if (name === undefined) return refuse('invalid_arguments', `name is required to ${action}.`);
    return action === 'get'
      ? content.request(server, 'prompts/get', { name, arguments: args.arguments ?? {} })
      : content.request(
          server,
          'completion/complete',
          completionOf({ type: 'ref/prompt', name }, args),
        );
  },
});
