import type { Path } from '#config';

export type RouteValues = Record<string, string>;

export interface ResourceRoute {
  /** Names the schema and the operations in OpenAPI. */
  name: string;
  /** Where a page of them is listed. */
  collection: string;
  /** What follows the collection to name one. */
  item: string;
  /** The section in the configuration, with `:parameters` as in the route. */
  section: string;
  /** Whether each user may have a credential for an item. */
  hasCredentials?: boolean;
}

const TENANT = 'tenants/:tenant';

const inTenant = (name: string, plural: string, item = ':name'): ResourceRoute => ({
  name,
  collection: `${TENANT}/${plural}`,
  item,
  section: `${TENANT}/${plural}`,
});

/** Each gets list, get, put, patch and delete. */
export const RESOURCE_ROUTES: ResourceRoute[] = [
  { name: 'PlatformSettings', collection: 'platform/settings', item: ':tool', section: 'settings' },
  inTenant('TenantSettings', 'settings', ':tool'),
  inTenant('Agent', 'agents', ':agent'),
  inTenant('AgentSettings', 'agents/:agent/settings', ':tool'),
  { ...inTenant('Rule', 'rules'), section: `${TENANT}/tools/rules` },
  inTenant('Hook', 'hooks'),
  inTenant('CustomTool', 'custom-tools'),
  { ...inTenant('SecureCli', 'secure-cli'), hasCredentials: true },
  { ...inTenant('McpServer', 'mcp-servers', ':server'), hasCredentials: true },
  inTenant('McpAgentGrant', 'mcp-servers/:server/agent-grants', ':agent'),
  inTenant('McpUserGrant', 'mcp-servers/:server/user-grants', ':user'),
  inTenant('Team', 'teams'),
  inTenant('Link', 'links', ':source/:target'),
];

export const sectionPath = ({ section }: ResourceRoute, given: RouteValues): Path =>
  section.split('/').map((part) => fill(part, given));

/** A link's two names make one, as in `lead->coder`. */
export function itemPath(route: ResourceRoute, given: RouteValues): Path {
  const names = route.item.split('/').map((part) => fill(part, given));
  return [...sectionPath(route, given), names.join('->')];
}

const fill = (part: string, given: RouteValues): string =>
  part.startsWith(':') ? (given[part.slice(1)] ?? '') : part.replaceAll('-', '_');
