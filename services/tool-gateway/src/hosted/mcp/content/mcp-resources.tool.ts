import { z } from 'zod';
import type { Bus } from '#bus';
import { ok, refuse } from '#contracts';
import { defineTool } from '#tool-kit';
import { completionOf, contentFields } from './content-fields.ts';
import { CONTENT_TIMEOUT_MS, ServerContent } from './server-content.ts';

const LISTS = { resources: 'resources/list', templates: 'resources/templates/list' };

export const mcpResourcesTool = defineTool({
  name: 'mcp_resources',
  description:
    'List and read the resources of connected MCP servers, such as documents and records. ' +
    "To read from a template, fill in its URI's variables; complete suggests values for one.",
  capability: 'mcp-bridged',
  groups: ['mcp'],
  requires: 'mcp',
  timeoutMs: CONTENT_TIMEOUT_MS,
  input: z.strictObject({
    action: z
      .enum(['list', 'read', 'complete', 'subscribe', 'unsubscribe'])
      .describe(
        'list gives resources and templates. Only an MCP client hears from a subscription.',
      ),
    uri: z.string().min(1).max(8_192).optional().describe('For complete, the template.'),
    ...contentFields,
  }),
  async run(args, context, { bus }: { bus: Bus }) {
    const { action, server, uri, offset } = args;
    const content = new ServerContent(bus, 'mcp_resources', context);
    if (action === 'list') return content.list(server, LISTS, offset);
    if (uri === undefined) return refuse('invalid_arguments', `uri is required to ${action}.`);
    if (action === 'complete') {
      return content.request(
        server,
        'completion/complete',
        completionOf({ type: 'ref/resource', uri }, args),
      );
    }
    const result = await content.request(server, `resources/${action}`, { uri });
    return action === 'read' || !result.ok || result.value.error ? result : ok({ forLlm: 'Done.' });
  },
});
