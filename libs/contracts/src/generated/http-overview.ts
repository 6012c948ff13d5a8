// Generated from proto/toolplane/http/v1/overview.proto.
import { operation, type Shape } from '#wire';
import { type NoInput, noInputShape } from './http-configuration.ts';
import { type InstallationStatus, installationStatusShape } from '#wire';
import { type DiagnosisReport, diagnosisReportShape } from './internal-diagnosis.ts';
import { type Activity, activityShape } from '#wire';
import { type DenyGroupStates, denyGroupStatesShape } from '#wire';
import { type CataloguedTools, cataloguedToolsShape } from '#wire';
import { type TenantInput, tenantInputShape } from './http-configuration.ts';
import { type McpServerList, mcpServerListShape } from './internal-mcp.ts';

export interface ActivityInput {
  tenant: string;
  range: string;
}
export const activityInputShape: Shape<ActivityInput> = {
  name: 'ActivityInput',
  fields: [
    ['tenant', 'string'],
    ['range', 'string'],
  ],
};

export interface DenyGroupsInput {
  tenant: string;
  /** Counts this agent's own switches too. */
  agent_id: string;
}
export const denyGroupsInputShape: Shape<DenyGroupsInput> = {
  name: 'DenyGroupsInput',
  fields: [
    ['tenant', 'string'],
    ['agent_id', 'string'],
  ],
};

export interface CatalogueInput {
  tenant: string;
  /** Adds this agent's own custom tools and MCP tools. */
  agent_id: string;
  /** Adds the tools of this user's MCP servers. */
  user_id: string;
}
export const catalogueInputShape: Shape<CatalogueInput> = {
  name: 'CatalogueInput',
  fields: [
    ['tenant', 'string'],
    ['agent_id', 'string'],
    ['user_id', 'string'],
  ],
};

export const Overview = {
  /** Says how many processes of each service answer. */
  status: operation({
    subject: 'toolplane.http.v1.overview.status',
    summary: "Says how many processes of each service answer.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: noInputShape,
    reply: installationStatusShape,
    routes: [
      {"id":"Overview_status","summary":"Says how many processes of each service answer.","method":"GET","path":"/v1/admin/status","keys":["admin","viewer","master"],"inputs":[]},
    ],
  }),
  /** Checks every service, as `toolplane doctor` does. Master only. */
  diagnose: operation({
    subject: 'toolplane.http.v1.overview.diagnose',
    summary: "Checks every service, as `toolplane doctor` does. Master only.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: noInputShape,
    reply: diagnosisReportShape,
    routes: [
      {"id":"Diagnosis_get","summary":"Checks every service, as `toolplane doctor` does. Master only.","method":"GET","path":"/v1/admin/diagnosis","keys":["master"],"inputs":[]},
    ],
  }),
  /** Counts calls, failures and refusals over time, with their latency. */
  activity: operation({
    subject: 'toolplane.http.v1.overview.activity',
    summary: "Counts calls, failures and refusals over time, with their latency.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: activityInputShape,
    reply: activityShape,
    routes: [
      {"id":"Overview_activity","summary":"Counts calls, failures and refusals over time, with their latency.","method":"GET","path":"/v1/admin/tenants/{tenant}/activity","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"range","in":"query","field":"range","type":"string","choices":["1h","6h","24h","7d","30d"],"default":"24h"}]},
    ],
  }),
  /** Says which shell deny groups are in force, and by which tier. */
  denyGroups: operation({
    subject: 'toolplane.http.v1.overview.deny_groups',
    summary: "Says which shell deny groups are in force, and by which tier.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: denyGroupsInputShape,
    reply: denyGroupStatesShape,
    routes: [
      {"id":"Overview_denyGroups","summary":"Says which shell deny groups are in force, and by which tier.","method":"GET","path":"/v1/admin/tenants/{tenant}/deny-groups","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string","description":"Counts this agent's own switches too."}]},
    ],
  }),
  /** Lists the tools that exist, whether or not policy allows them. */
  tools: operation({
    subject: 'toolplane.http.v1.overview.tools',
    summary: "Lists the tools that exist, whether or not policy allows them.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: catalogueInputShape,
    reply: cataloguedToolsShape,
    routes: [
      {"id":"Overview_tools","summary":"Lists the tools that exist, whether or not policy allows them.","method":"GET","path":"/v1/admin/tenants/{tenant}/tools","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string","description":"Adds this agent's own custom tools and MCP tools."},{"name":"user_id","in":"query","field":"user_id","type":"string","description":"Adds the tools of this user's MCP servers."}]},
    ],
  }),
  /** Gives the health of each MCP server. */
  mcpServers: operation({
    subject: 'toolplane.http.v1.overview.mcp_servers',
    summary: "Gives the health of each MCP server.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: tenantInputShape,
    reply: mcpServerListShape,
    routes: [
      {"id":"McpServers_list","summary":"Gives the health of each MCP server.","method":"GET","path":"/v1/admin/tenants/{tenant}/mcp/servers","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"}]},
    ],
  }),
};
