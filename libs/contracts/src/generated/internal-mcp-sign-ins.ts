// Generated from proto/toolplane/internal/v1/mcp_sign_ins.proto.
import { operation, type Shape } from '#wire';
import { type TenantReference, tenantReferenceShape } from './internal-policy.ts';

export interface McpAddressRequest {
}
export const mcpAddressRequestShape: Shape<McpAddressRequest> = {
  name: 'McpAddressRequest',
  fields: [
  ],
};

export interface WebAddress {
  url: string;
}
export const webAddressShape: Shape<WebAddress> = {
  name: 'WebAddress',
  fields: [
    ['url', 'string'],
  ],
};

export interface McpSignInListRequest {
  tenant: string;
  /** Only those to this server. */
  server: string;
  /** Only this user's. */
  user_id: string;
  page_token: string;
  page_size: number;
}
export const mcpSignInListRequestShape: Shape<McpSignInListRequest> = {
  name: 'McpSignInListRequest',
  fields: [
    ['tenant', 'string'],
    ['server', 'string'],
    ['user_id', 'string'],
    ['page_token', 'string'],
    ['page_size', 'uint'],
  ],
};

export interface McpSignIn {
  server: string;
  user_id: string;
  issuer: string;
  /** What was asked for, separated by spaces. */
  scope: string;
  signed_in_at: string;
}
export const mcpSignInShape: Shape<McpSignIn> = {
  name: 'McpSignIn',
  fields: [
    ['server', 'string'],
    ['user_id', 'string'],
    ['issuer', 'string'],
    ['scope', 'string'],
    ['signed_in_at', 'string'],
  ],
};

export interface McpSignInPage {
  items: McpSignIn[];
  next_page_token: string;
}
export const mcpSignInPageShape: Shape<McpSignInPage> = {
  name: 'McpSignInPage',
  fields: [
    ['items', () => mcpSignInShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface McpSignInReference {
  tenant: string;
  server: string;
  user_id: string;
}
export const mcpSignInReferenceShape: Shape<McpSignInReference> = {
  name: 'McpSignInReference',
  fields: [
    ['tenant', 'string'],
    ['server', 'string'],
    ['user_id', 'string'],
  ],
};

export interface McpSignOut {
  /** False if the issuer takes no revocations, or did not answer. The tokens are deleted either way. */
  revoked_at_issuer: boolean;
}
export const mcpSignOutShape: Shape<McpSignOut> = {
  name: 'McpSignOut',
  fields: [
    ['revoked_at_issuer', 'bool'],
  ],
};

export interface McpSignInLink {
  code: string;
}
export const mcpSignInLinkShape: Shape<McpSignInLink> = {
  name: 'McpSignInLink',
  fields: [
    ['code', 'string'],
  ],
};

export interface McpSignInParties {
  tenant: string;
  user_id: string;
  server: string;
  host: string;
}
export const mcpSignInPartiesShape: Shape<McpSignInParties> = {
  name: 'McpSignInParties',
  fields: [
    ['tenant', 'string'],
    ['user_id', 'string'],
    ['server', 'string'],
    ['host', 'string'],
  ],
};

export interface McpSignInBeginning {
  code: string;
  /** The value of the browser's cookie. */
  browser: string;
  public_url: string;
}
export const mcpSignInBeginningShape: Shape<McpSignInBeginning> = {
  name: 'McpSignInBeginning',
  fields: [
    ['code', 'string'],
    ['browser', 'string'],
    ['public_url', 'string'],
  ],
};

/** The issuer's query string, and the value of the browser's cookie. */
export interface McpSignInReturn {
  state: string;
  code: string;
  iss?: string;
  error: string;
  browser: string;
}
export const mcpSignInReturnShape: Shape<McpSignInReturn> = {
  name: 'McpSignInReturn',
  fields: [
    ['state', 'string'],
    ['code', 'string'],
    ['iss', 'string', 'optional'],
    ['error', 'string'],
    ['browser', 'string'],
  ],
};

export interface McpCallerKeys {
  keys: Record<string, unknown>[];
}
export const mcpCallerKeysShape: Shape<McpCallerKeys> = {
  name: 'McpCallerKeys',
  fields: [
    ['keys', 'object', 'list'],
  ],
};

export const McpSignIns = {
  /** Lists who is signed in to which MCP server. */
  list: operation({
    subject: 'toolplane.internal.v1.mcp_sign_ins.list',
    summary: "Lists who is signed in to which MCP server.",
    owner: "mcp-manager",
    reach: 'internal',
    nats: {},
    request: mcpSignInListRequestShape,
    reply: mcpSignInPageShape,
    routes: [
      {"id":"McpSignIns_list","summary":"Lists who is signed in to which MCP server.","method":"GET","path":"/v1/admin/tenants/{tenant}/mcp/sign-ins","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"server","in":"query","field":"server","type":"string","description":"Only those to this server.","pattern":"^[A-Za-z0-9_-]*$","expected":"a server's name"},{"name":"user_id","in":"query","field":"user_id","type":"string","description":"Only this user's."},{"name":"page_token","in":"query","field":"page_token","type":"string","pattern":"^[A-Za-z0-9_.-]*$","expected":"the next_page_token of an earlier page"},{"name":"page_size","in":"query","field":"page_size","type":"uint"}]},
    ],
  }),
  /** Deletes a user's tokens for a server, and asks their issuer to revoke them. */
  revoke: operation({
    subject: 'toolplane.internal.v1.mcp_sign_ins.revoke',
    summary: "Deletes a user's tokens for a server, and asks their issuer to revoke them.",
    owner: "mcp-manager",
    reach: 'internal',
    nats: {},
    request: mcpSignInReferenceShape,
    reply: mcpSignOutShape,
    routes: [
      {"id":"McpSignIns_revoke","summary":"Deletes a user's tokens for a server, and asks their issuer to revoke them.","method":"DELETE","path":"/v1/admin/tenants/{tenant}/mcp/servers/{server}/sign-ins/{user_id}","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"server","in":"path","field":"server","type":"string"},{"name":"user_id","in":"path","field":"user_id","type":"string"}],"timeout_ms":20000},
    ],
  }),
  /** Says whom a link is for. */
  describe: operation({
    subject: 'toolplane.internal.v1.mcp_sign_ins.describe',
    summary: "Says whom a link is for.",
    owner: "mcp-manager",
    reach: 'internal',
    nats: {},
    request: mcpSignInLinkShape,
    reply: mcpSignInPartiesShape,
    routes: [],
  }),
  /** Uses a link up, and gives the issuer's page. */
  begin: operation({
    subject: 'toolplane.internal.v1.mcp_sign_ins.begin',
    summary: "Uses a link up, and gives the issuer's page.",
    owner: "mcp-manager",
    reach: 'internal',
    nats: {},
    request: mcpSignInBeginningShape,
    reply: webAddressShape,
    routes: [],
  }),
  /** Takes the issuer's answer, and stores the tokens. */
  finish: operation({
    subject: 'toolplane.internal.v1.mcp_sign_ins.finish',
    summary: "Takes the issuer's answer, and stores the tokens.",
    owner: "mcp-manager",
    reach: 'internal',
    nats: {},
    request: mcpSignInReturnShape,
    reply: mcpSignInPartiesShape,
    routes: [],
  }),
};

export const McpAddress = {
  /** Where browsers and servers reach the gateway. */
  get: operation({
    subject: 'toolplane.internal.v1.mcp_address.get',
    summary: "Where browsers and servers reach the gateway.",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {"callers":["mcp-manager"]},
    request: mcpAddressRequestShape,
    reply: webAddressShape,
    routes: [],
  }),
};

export const McpCallers = {
  /** The keys by which a server checks a tenant's tokens, as a JWK set. */
  getKeys: operation({
    subject: 'toolplane.internal.v1.mcp_callers.get_keys',
    summary: "The keys by which a server checks a tenant's tokens, as a JWK set.",
    owner: "mcp-manager",
    reach: 'internal',
    nats: {},
    request: tenantReferenceShape,
    reply: mcpCallerKeysShape,
    routes: [],
  }),
};
