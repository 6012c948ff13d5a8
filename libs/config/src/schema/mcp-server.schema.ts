import { z } from 'zod';
import {
  enabled,
  httpUrl,
  id,
  secretEnv,
  secretHeaders,
  secretText,
  slug,
  spellings,
  texts,
} from './common.schema.ts';

const KEPT_FIELDS_MAX = 100;
const FIELD_NAME_LENGTH_MAX = 128;

const grant = z.strictObject({
  tool_allow: texts
    .min(1, 'is empty, which could mean all tools or none. Leave it out, or remove the grant')
    .optional()
    .describe("Only these, by the server's own names."),
  tool_deny: texts.default([]),
  enabled,
});
export type McpGrant = z.output<typeof grant>;

const seconds = z.int().min(1).max(3_600);

const oauth = z.strictObject({
  token_url: httpUrl,
  client_id: z.string().min(1),
  client_secret: secretText,
  scope: z.string().optional(),
});

export const mcpServer = z
  .strictObject({
    transport: z.enum(['stdio', 'sse', 'streamable-http']),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).default([]),
    env: secretEnv,
    url: httpUrl.optional(),
    headers: secretHeaders,
    oauth: oauth.optional().describe('OAuth client credentials.'),
    scope: z
      .enum(['user', 'session', 'tenant'])
      .default('user')
      .describe('Who shares a process or session. `user` is one user with one agent.'),
    require_user_credentials: z
      .boolean()
      .default(false)
      .describe("Every call needs the user's own credentials."),
    tool_prefix: slug.optional(),
    timeout_sec: seconds.default(60).describe('For one call. Each report of progress restarts it.'),
    max_timeout_sec: seconds
      .optional()
      .describe('Ends a call despite its progress. Ten times timeout_sec unless given.'),
    pin: z.boolean().default(false).describe('Holds a changed tool until the change is accepted.'),
    keep_fields: z
      .array(z.string().min(1).max(FIELD_NAME_LENGTH_MAX))
      .max(KEPT_FIELDS_MAX)
      .default([])
      .describe('Fields of its results that look secret and are not, such as ids and cursors.'),
    agent_grants: z.record(id, grant).default({}).describe('By agent id, or `*` for every agent.'),
    user_grants: z.record(id, grant).default({}),
    enabled,
  })
  .superRefine((server, context) => {
    const [needed, unused] =
      server.transport === 'stdio' ? (['command', 'url'] as const) : (['url', 'command'] as const);
    const transport = `the ${server.transport} transport`;
    if (server[needed] === undefined) {
      context.addIssue({ code: 'custom', path: [needed], message: `is required for ${transport}` });
    }
    if (server[unused] !== undefined) {
      context.addIssue({ code: 'custom', path: [unused], message: `is not used by ${transport}` });
    }
  })
  .meta(spellings({ timeout_seconds: 'timeout_sec' }));
export type McpServerConfig = z.output<typeof mcpServer>;

/** What the names of a server's tools start with, before `__`. */
export function mcpPrefixOf(name: string, { tool_prefix }: McpServerConfig): string {
  if (tool_prefix === undefined) return `mcp_${name.replaceAll('-', '_')}`;
  return tool_prefix.startsWith('mcp_') ? tool_prefix : `mcp_${tool_prefix}`;
}

export const mcp = z.strictObject({
  search_threshold: z
    .int()
    .min(0)
    .optional()
    .describe('Bridged tools past this number (40) are found with mcp_tool_search.'),
});
