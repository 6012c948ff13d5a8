import type { Path } from '#config';

type Parameters = Record<string, string>;

export interface Resource {
  /** Names the schemas in OpenAPI, and the operations unless there is a `group`. */
  name: string;
  group?: string;
  /** Its route under `/v1/admin`. */
  route: string;
  /** Its place in the configuration, with `{parameters}` as in the route. */
  section: string;
  /** What follows the route to name one of a collection. */
  item?: string;
  /** Whether each user may have a credential for an item. */
  hasCredentials?: boolean;
}

const IN_TENANT = 'tenants/{tenant}';

const inTenant = (name: string, plural: string, item = '{name}'): Resource => ({
  name,
  route: `${IN_TENANT}/${plural}`,
  section: `${IN_TENANT}/${plural}`,
  item,
});

export const PLATFORM: Resource = { name: 'Platform', route: 'platform', section: '' };
export const TENANT: Resource = {
  name: 'Tenant',
  group: 'Tenants',
  route: IN_TENANT,
  section: IN_TENANT,
};
export const SECRETS: Resource = { ...inTenant('Secret', 'secrets'), group: 'Secrets' };

/** Each gets list, get, put, patch and delete. */
export const COLLECTIONS: Resource[] = [
  { name: 'PlatformSettings', route: 'platform/settings', section: 'settings', item: '{tool}' },
  inTenant('TenantSettings', 'settings', '{tool}'),
  inTenant('Agent', 'agents', '{agent}'),
  inTenant('AgentSettings', 'agents/{agent}/settings', '{tool}'),
  { ...inTenant('Rule', 'rules'), section: `${IN_TENANT}/tools/rules` },
  inTenant('Hook', 'hooks'),
  inTenant('CustomTool', 'custom-tools'),
  { ...inTenant('SecureCli', 'secure-cli'), hasCredentials: true },
  { ...inTenant('McpServer', 'mcp-servers', '{server}'), hasCredentials: true },
  inTenant('McpAgentGrant', 'mcp-servers/{server}/agent-grants', '{agent}'),
  inTenant('McpUserGrant', 'mcp-servers/{server}/user-grants', '{user}'),
  inTenant('Team', 'teams'),
  inTenant('Link', 'links', '{source}/{target}'),
];

export const sectionPath = ({ section }: Resource, given: Parameters): Path => fill(section, given);

/** A link's two names make one, as in `lead->coder`. */
export function itemPath(resource: Resource, given: Parameters): Path {
  const section = sectionPath(resource, given);
  return resource.item ? [...section, fill(resource.item, given).join('->')] : section;
}

const fill = (template: string, given: Parameters): string[] =>
  (template.match(/[^/]+/g) ?? []).map((part) =>
    part.startsWith('{') ? (given[part.slice(1, -1)] ?? '') : part.replaceAll('-', '_'),
  );
