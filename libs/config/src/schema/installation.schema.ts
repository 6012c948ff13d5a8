import { z } from 'zod';
import { agent, settings } from './agent.schema.ts';
import { enabled, id, keyedBy, secretText, slug, spellings, tenantName } from './common.schema.ts';
import { customTool } from './custom-tool.schema.ts';
import { declaredKey } from './declared-key.schema.ts';
import { hook } from './hook.schema.ts';
import { identity } from './identity.schema.ts';
import { journal, limits, quotas } from './limits.schema.ts';
import { mcp, mcpServer } from './mcp-server.schema.ts';
import { memory } from './memory.schema.ts';
import { documentParser, network, providers } from './providers.schema.ts';
import { cron, subagents } from './runs.schema.ts';
import { sandbox } from './sandbox.schema.ts';
import { secureCli } from './secure-cli.schema.ts';
import { shellDenyGroups } from './shell.schema.ts';
import { link, team } from './team.schema.ts';
import { toolPolicy } from './tool-policy.schema.ts';
import { undo } from './undo.schema.ts';
import { budgets, prices } from './usage.schema.ts';

const scopeTools = toolPolicy.extend({
  ...limits.partial().shape,
  shell_deny_groups: shellDenyGroups,
  document_parser: documentParser.prefault({}),
  scrub_credentials: z
    .literal(true, 'cannot be turned off: results are always scrubbed')
    .optional(),
});

/** What the platform and a tenant both have. */
const scope = z.strictObject({
  tools: scopeTools.prefault({}),
  settings,
  sandbox: sandbox.prefault({}),
  quotas: quotas.partial().prefault({}),
  undo: undo.partial().prefault({}),
  budgets,
  subagents: subagents.prefault({}),
  cron: cron.prefault({}),
  memory: memory.prefault({}),
  mcp: mcp.prefault({}),
  network: network.prefault({}),
  providers,
  scrub_values: z.array(secretText).default([]).describe('Removed from every result.'),
});

const SCOPE_SPELLINGS = {
  'tools.web_fetch': 'settings.web_fetch',
  shell_deny_groups: 'tools.shell_deny_groups',
  document_parser: 'tools.document_parser',
  'settings.document_parser': 'tools.document_parser',
};

const secretName = z
  .string()
  .regex(/^[\w.-]{1,200}$/, 'must be 1 to 200 letters, digits, ".", "-" or "_"');

export const tenantSchema = scope
  .extend({
    enabled,
    description: z.string().optional(),
    secrets: z.record(secretName, secretText).default({}),
    keys: z.record(slug, declaredKey).default({}),
    hooks: z.array(hook).meta(keyedBy('name')).default([]),
    agents: z.record(id, agent).default({}),
    custom_tools: z.array(customTool).meta(keyedBy('name')).default([]),
    secure_cli: z.array(secureCli).meta(keyedBy('binary_name')).default([]),
    mcp_servers: z.record(slug, mcpServer).default({}),
    teams: z.record(id, team).default({}),
    links: z.array(link).meta(keyedBy('source', 'target')).default([]),
  })
  .meta(
    spellings({
      ...SCOPE_SPELLINGS,
      'tools.mcp_servers': 'mcp_servers',
      secure_cli_binaries: 'secure_cli',
      config_secrets: 'secrets',
      agent_links: 'links',
    }),
  );
export type TenantConfig = z.output<typeof tenantSchema>;
export type TenantInput = z.input<typeof tenantSchema>;

export const platformSchema = scope
  .extend({
    journal: journal.prefault({}),
    identity: identity.prefault({}),
    prices: prices.prefault({}),
  })
  .meta(spellings(SCOPE_SPELLINGS));
export type PlatformConfig = z.output<typeof platformSchema>;
export type PlatformInput = z.input<typeof platformSchema>;

/** A whole file: the platform's sections, with the tenants beside them. */
export const installationSchema = platformSchema
  .extend({ tenants: z.record(tenantName, tenantSchema).default({}) })
  .meta(spellings(SCOPE_SPELLINGS));
