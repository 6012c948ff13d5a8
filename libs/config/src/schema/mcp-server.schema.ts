import { z } from 'zod';
import {
  enabled,
  headerName,
  httpUrl,
  id,
  jsonObject,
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

const oauth = z
  .strictObject({
    grant: z
      .enum(['client_credentials', 'authorization_code'])
      .default('client_credentials')
      .describe('With `authorization_code`, each user signs in for themselves.'),
    token_url: httpUrl.optional(),
    client_id: z.string().min(1).optional(),
    client_secret: secretText.optional(),
    scope: z.string().optional(),
    issuer: httpUrl.optional().describe('In place of the one that the server names.'),
    authorization_url: httpUrl
      .optional()
      .describe('With token_url, for an issuer that publishes no metadata.'),
    registration: z
      .literal('dynamic')
      .optional()
      .describe(
        "Registers a client even where the issuer could fetch Toolplane's metadata document.",
      ),
  })
  .superRefine((given, context) => {
    const complain = (key: keyof typeof given, message: string): void =>
      context.addIssue({ code: 'custom', path: [key], message });
    if (given.grant === 'client_credentials') {
      const hint = 'unless the grant is authorization_code';
      for (const key of ['token_url', 'client_id', 'client_secret'] as const) {
        if (given[key] === undefined) complain(key, `is required, ${hint}`);
      }
      for (const key of ['issuer', 'authorization_url', 'registration'] as const) {
        if (given[key] !== undefined) complain(key, `is not used, ${hint}`);
      }
      return;
    }
    if (given.authorization_url && !given.token_url)
      complain('token_url', 'is required with authorization_url');
    if (given.client_secret !== undefined && !given.client_id)
      complain('client_id', 'is required with client_secret');
  });

const CALLER_HEADER = 'Toolplane-Caller';
const callerToken = z
  .union([z.boolean(), z.strictObject({ header: headerName.default(CALLER_HEADER) })])
  .transform((given) => (given === true ? { header: CALLER_HEADER } : given));

const paths = z.array(z.string().startsWith('/', 'must be an absolute path')).default([]);
const confinement = z.strictObject({
  write_paths: paths.describe('Besides its workspace and its home. All its users share them.'),
  read_paths: paths.describe('Besides the system and its own program.'),
  memory_mb: z.int().min(6).default(4_096),
});

export const mcpServer = z
  .strictObject({
    transport: z.enum(['stdio', 'sse', 'streamable-http', 'openapi']),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).default([]),
    env: secretEnv,
    sandbox: z
      .union([z.literal(false), confinement])
      .optional()
      .describe("For `stdio`. With `false` it has all of mcp-manager's access."),
    url: httpUrl.optional(),
    headers: secretHeaders,
    spec_url: httpUrl.optional().describe('For `openapi`: where the OpenAPI 3 document is.'),
    spec: z
      .union([z.string().min(1), jsonObject])
      .optional()
      .describe('For `openapi`: the document itself, or its text.'),
    oauth: oauth.optional(),
    caller_token: callerToken
      .optional()
      .describe('Tells a remote server who calls, by a signed token.'),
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
    const [first, second] = (['spec_url', 'spec'] as const).filter(
      (key) => server[key] !== undefined,
    );
    const complain = (key: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [key], message });
    if (server.transport !== 'openapi') {
      if (first) complain(first, `is not used by ${transport}`);
    } else if (!first) complain('spec_url', `or spec is required for ${transport}`);
    else if (second) complain(second, 'cannot be given with spec_url');
    if (
      server.oauth &&
      server.caller_token &&
      server.caller_token.header.toLowerCase() === 'authorization'
    ) {
      complain('caller_token', 'cannot use the Authorization header, which oauth needs');
    }
  })
  .meta(spellings({ timeout_seconds: 'timeout_sec' }));
export type McpServerConfig = z.output<typeof mcpServer>;

export type McpConfinement = z.output<typeof confinement>;

const USUAL_CONFINEMENT = confinement.parse({});

export const mcpConfinementOf = ({
  sandbox = USUAL_CONFINEMENT,
}: McpServerConfig): McpConfinement | false => sandbox;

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
