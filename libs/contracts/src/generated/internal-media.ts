// Generated from proto/toolplane/internal/v1/media.proto.
import { operation, type Shape } from '#wire';

export interface EmbedRequest {
  tenant: string;
  provider: string;
  model: string;
  /** Replaces the provider's base URL, and must pass the egress guard. */
  api_base: string;
  /** At most 64, none empty. */
  texts: string[];
  dimensions?: number;
}
export const embedRequestShape: Shape<EmbedRequest> = {
  name: 'EmbedRequest',
  fields: [
    ['tenant', 'string'],
    ['provider', 'string'],
    ['model', 'string'],
    ['api_base', 'string'],
    ['texts', 'string', 'list'],
    ['dimensions', 'uint', 'optional'],
  ],
};

export interface EmbedReply {
  /** False when the tenant has no key for the provider. Asking again will not help. */
  configured: boolean;
  /** In the order of the texts: little-endian float32 values, in base64. */
  vectors: string[];
}
export const embedReplyShape: Shape<EmbedReply> = {
  name: 'EmbedReply',
  fields: [
    ['configured', 'bool'],
    ['vectors', 'string', 'list'],
  ],
};

export interface ProvidersRequest {
  tenant: string;
  /** Whose settings to apply. Empty means the tenant's own. */
  agent_id: string;
  /** Whether to contact each provider that is ready. */
  test: boolean;
  /** When not empty, only these providers. */
  only: string[];
}
export const providersRequestShape: Shape<ProvidersRequest> = {
  name: 'ProvidersRequest',
  fields: [
    ['tenant', 'string'],
    ['agent_id', 'string'],
    ['test', 'bool'],
    ['only', 'string', 'list'],
  ],
};

export interface ProviderStatus {
  tool: string;
  provider: string;
  model: string;
  base_url: string;
  /** ready, no_key, disabled or resting; after a test, ok or failed. */
  state: string;
  detail: string;
  latency_ms?: number;
}
export const providerStatusShape: Shape<ProviderStatus> = {
  name: 'ProviderStatus',
  fields: [
    ['tool', 'string'],
    ['provider', 'string'],
    ['model', 'string'],
    ['base_url', 'string'],
    ['state', 'string'],
    ['detail', 'string'],
    ['latency_ms', 'uint', 'optional'],
  ],
};

export interface ProvidersReport {
  providers: ProviderStatus[];
}
export const providersReportShape: Shape<ProvidersReport> = {
  name: 'ProvidersReport',
  fields: [
    ['providers', () => providerStatusShape, 'list'],
  ],
};

export const Embeddings = {
  /** One vector for each text, from an OpenAI-compatible server. */
  embed: operation({
    subject: 'toolplane.internal.v1.embeddings.embed',
    summary: "One vector for each text, from an OpenAI-compatible server.",
    owner: "media-workers",
    reach: 'internal',
    nats: {},
    request: embedRequestShape,
    reply: embedReplyShape,
    routes: [],
  }),
};

export const Providers = {
  /** Each tool's providers in the order in which they are tried, and whether they answer. */
  report: operation({
    subject: 'toolplane.internal.v1.providers.report',
    summary: "Each tool's providers in the order in which they are tried, and whether they answer.",
    owner: "media-workers",
    reach: 'internal',
    nats: {},
    request: providersRequestShape,
    reply: providersReportShape,
    routes: [
      {"id":"Providers_list","summary":"Lists each tool's providers in the order in which they are tried.","method":"GET","path":"/v1/admin/tenants/{tenant}/provider-status","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string","description":"Whose settings to apply. Empty means the tenant's own."}]},
    
      {"id":"Providers_test","summary":"Contacts providers with the tenant's keys, and generates nothing.","method":"POST","path":"/v1/admin/tenants/{tenant}/provider-status/test","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"body","field":"agent_id","type":"string","description":"Whose settings to apply. Empty means the tenant's own."},{"name":"providers","in":"body","field":"only","type":"list","description":"When not empty, only these providers.","required":true,"min":1,"max":100}],"sets":["test"],"timeout_ms":20000},
    ],
  }),
};
