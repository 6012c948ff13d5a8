// Generated from proto/toolplane/http/v1/configuration.proto.
import { operation, type Shape } from '#wire';
import { type Actor, actorShape } from './internal-admin.ts';
import { type ChangeReport, changeReportShape } from './internal-admin.ts';
import { type ExportedConfig, exportedConfigShape } from './internal-admin.ts';
import { type Explanation, explanationShape } from './internal-admin.ts';
import { type SimulationPage, simulationPageShape } from '#wire';
import { type ResourceWrite, resourceWriteShape } from './internal-admin.ts';

export interface NoInput {
}
export const noInputShape: Shape<NoInput> = {
  name: 'NoInput',
  fields: [
  ],
};

export interface TenantInput {
  tenant: string;
}
export const tenantInputShape: Shape<TenantInput> = {
  name: 'TenantInput',
  fields: [
    ['tenant', 'string'],
  ],
};

export interface PageInput {
  tenant: string;
  page_token?: string;
  page_size?: number;
}
export const pageInputShape: Shape<PageInput> = {
  name: 'PageInput',
  fields: [
    ['tenant', 'string'],
    ['page_token', 'string', 'optional'],
    ['page_size', 'uint', 'optional'],
  ],
};

export interface ApplyInput {
  actor: Actor;
  /** The configuration. Give this, text or packed. */
  document?: Record<string, unknown>;
  /** The configuration as YAML or JSON text, with no variables. */
  text?: string;
  /** JSON of { document, origins }, gzipped, in base64. */
  packed?: string;
  /** Removes what the named tenants leave out. */
  prune: boolean;
  dry_run: boolean;
  /** Applies only what differs from the last apply with it. */
  if_changed: boolean;
  /** Refuses if anything named has changed since. */
  if_revision?: number;
}
export const applyInputShape: Shape<ApplyInput> = {
  name: 'ApplyInput',
  fields: [
    ['actor', () => actorShape],
    ['document', 'object', 'optional'],
    ['text', 'string', 'optional'],
    ['packed', 'string', 'optional'],
    ['prune', 'bool'],
    ['dry_run', 'bool'],
    ['if_changed', 'bool'],
    ['if_revision', 'uint', 'optional'],
  ],
};

export interface ExportInput {
  actor: Actor;
  /** Left out: all that this key administers. */
  tenant: string;
}
export const exportInputShape: Shape<ExportInput> = {
  name: 'ExportInput',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
  ],
};

export interface ExplainInput {
  actor: Actor;
  tenant: string;
  agent_id: string;
  /** Left out: every tool. */
  tool?: string;
  provider: string;
  group_id: string;
  channel: string;
  user_id: string;
}
export const explainInputShape: Shape<ExplainInput> = {
  name: 'ExplainInput',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['agent_id', 'string'],
    ['tool', 'string', 'optional'],
    ['provider', 'string'],
    ['group_id', 'string'],
    ['channel', 'string'],
    ['user_id', 'string'],
  ],
};

export interface SimulateInput {
  actor: Actor;
  tenant: string;
  /** The configuration. Give this, text or packed. */
  document?: Record<string, unknown>;
  /** The configuration as YAML or JSON text, with no variables. */
  text?: string;
  /** JSON of { document, origins }, gzipped, in base64. */
  packed?: string;
  /** Removes what the named tenants leave out. */
  prune: boolean;
  /** Calls made at or after this time, in ISO form. */
  since?: string;
  /** Calls made before this time, in ISO form. */
  until?: string;
  page_token?: string;
  /** Compares with the verdicts that the saved configuration gives now, and not with those on record. */
  against_saved: boolean;
}
export const simulateInputShape: Shape<SimulateInput> = {
  name: 'SimulateInput',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['document', 'object', 'optional'],
    ['text', 'string', 'optional'],
    ['packed', 'string', 'optional'],
    ['prune', 'bool'],
    ['since', 'string', 'optional'],
    ['until', 'string', 'optional'],
    ['page_token', 'string', 'optional'],
    ['against_saved', 'bool'],
  ],
};

export interface WrittenResource {
  name: string;
  version: string;
  value: unknown;
  revision: number;
  warnings: string[];
}
export const writtenResourceShape: Shape<WrittenResource> = {
  name: 'WrittenResource',
  fields: [
    ['name', 'string'],
    ['version', 'string'],
    ['value', 'json'],
    ['revision', 'uint'],
    ['warnings', 'string', 'list'],
  ],
};

export interface RemovedResource {
  revision: number;
}
export const removedResourceShape: Shape<RemovedResource> = {
  name: 'RemovedResource',
  fields: [
    ['revision', 'uint'],
  ],
};

export const Configuration = {
  /** The kind, tenant and name of this key. */
  whoami: operation({
    subject: 'toolplane.http.v1.configuration.whoami',
    summary: "The kind, tenant and name of this key.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: noInputShape,
    reply: actorShape,
    routes: [
      {"id":"Configuration_whoami","summary":"The kind, tenant and name of this key.","method":"GET","path":"/v1/admin/whoami","keys":["admin","approver","agent","viewer","master"],"inputs":[]},
    ],
  }),
  /** Applies a configuration file, all or nothing. */
  apply: operation({
    subject: 'toolplane.http.v1.configuration.apply',
    summary: "Applies a configuration file, all or nothing.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: applyInputShape,
    reply: changeReportShape,
    routes: [
      {"id":"Configuration_apply","summary":"Applies a configuration file, all or nothing.","method":"POST","path":"/v1/admin/apply","keys":["admin","master"],"inputs":[{"name":"document","in":"body","field":"document","type":"object","description":"The configuration. Give this, text or packed."},{"name":"text","in":"body","field":"text","type":"string","description":"The configuration as YAML or JSON text, with no variables."},{"name":"packed","in":"body","field":"packed","type":"string","description":"JSON of { document, origins }, gzipped, in base64."},{"name":"prune","in":"body","field":"prune","type":"bool","description":"Removes what the named tenants leave out."},{"name":"dry_run","in":"body","field":"dry_run","type":"bool"},{"name":"if_changed","in":"body","field":"if_changed","type":"bool","description":"Applies only what differs from the last apply with it."},{"name":"if_revision","in":"body","field":"if_revision","type":"uint","description":"Refuses if anything named has changed since."}]},
    ],
  }),
  /** The configuration as a file, with secrets masked. */
  export: operation({
    subject: 'toolplane.http.v1.configuration.export',
    summary: "The configuration as a file, with secrets masked.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: exportInputShape,
    reply: exportedConfigShape,
    routes: [
      {"id":"Configuration_export","summary":"The configuration as a file, with secrets masked.","method":"GET","path":"/v1/admin/export","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"query","field":"tenant","type":"string","description":"Left out: all that this key administers."}]},
    ],
  }),
  /** The step and the line of configuration that keep or remove each tool. */
  explain: operation({
    subject: 'toolplane.http.v1.configuration.explain',
    summary: "The step and the line of configuration that keep or remove each tool.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: explainInputShape,
    reply: explanationShape,
    routes: [
      {"id":"Explain_explain","summary":"The step and the line of configuration that keep or remove each tool.","method":"GET","path":"/v1/admin/tenants/{tenant}/agents/{agent}/explain","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent","in":"path","field":"agent_id","type":"string"},{"name":"tool","in":"query","field":"tool","type":"string","description":"Left out: every tool."},{"name":"provider","in":"query","field":"provider","type":"string"},{"name":"group_id","in":"query","field":"group_id","type":"string"},{"name":"channel","in":"query","field":"channel","type":"string"},{"name":"user_id","in":"query","field":"user_id","type":"string"}]},
    ],
  }),
  /** Replays past calls under a proposed configuration, page by page. */
  simulate: operation({
    subject: 'toolplane.http.v1.configuration.simulate',
    summary: "Replays past calls under a proposed configuration, page by page.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: simulateInputShape,
    reply: simulationPageShape,
    routes: [
      {"id":"Simulation_simulate","summary":"Replays past calls under a proposed configuration, page by page.","method":"POST","path":"/v1/admin/tenants/{tenant}/simulate","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"document","in":"body","field":"document","type":"object","description":"The configuration. Give this, text or packed."},{"name":"text","in":"body","field":"text","type":"string","description":"The configuration as YAML or JSON text, with no variables."},{"name":"packed","in":"body","field":"packed","type":"string","description":"JSON of { document, origins }, gzipped, in base64."},{"name":"prune","in":"body","field":"prune","type":"bool","description":"Removes what the named tenants leave out."},{"name":"since","in":"body","field":"since","type":"string","description":"Calls made at or after this time, in ISO form."},{"name":"until","in":"body","field":"until","type":"string","description":"Calls made before this time, in ISO form."},{"name":"page_token","in":"body","field":"page_token","type":"string"},{"name":"against_saved","in":"body","field":"against_saved","type":"bool","description":"Compares with the verdicts that the saved configuration gives now, and not with those on record."}]},
    ],
  }),
  /** Puts or patches. Each section's routes come from the gateway's resources.ts. */
  write: operation({
    subject: 'toolplane.http.v1.configuration.write',
    summary: "Puts or patches. Each section's routes come from the gateway's resources.ts.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: resourceWriteShape,
    reply: writtenResourceShape,
    routes: [],
  }),
  /** Removes a resource, by the same routes. */
  remove: operation({
    subject: 'toolplane.http.v1.configuration.remove',
    summary: "Removes a resource, by the same routes.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: resourceWriteShape,
    reply: removedResourceShape,
    routes: [],
  }),
};
