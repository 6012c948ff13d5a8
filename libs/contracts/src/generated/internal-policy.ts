// Generated from proto/toolplane/internal/v1/policy.proto.
import { operation, type Shape } from '#wire';

export interface Done {
}
export const doneShape: Shape<Done> = {
  name: 'Done',
  fields: [
  ],
};

export interface TenantReference {
  tenant: string;
}
export const tenantReferenceShape: Shape<TenantReference> = {
  name: 'TenantReference',
  fields: [
    ['tenant', 'string'],
  ],
};

export interface RevisionsRequest {
  since: number;
}
export const revisionsRequestShape: Shape<RevisionsRequest> = {
  name: 'RevisionsRequest',
  fields: [
    ['since', 'uint'],
  ],
};

export interface Revisions {
  revision: number;
  /** The platform's document, when it has changed, and always when since is 0. */
  platform?: Record<string, unknown>;
  /** Tenants that were added or changed. */
  changed: string[];
  /** Tenants that were removed. One that was made again is in both lists. */
  removed: string[];
}
export const revisionsShape: Shape<Revisions> = {
  name: 'Revisions',
  fields: [
    ['revision', 'uint'],
    ['platform', 'object', 'optional'],
    ['changed', 'string', 'list'],
    ['removed', 'string', 'list'],
  ],
};

export interface SnapshotReply {
  snapshot: SnapshotMessage;
}
export const snapshotReplyShape: Shape<SnapshotReply> = {
  name: 'SnapshotReply',
  fields: [
    ['snapshot', () => snapshotMessageShape],
  ],
};

/** All that governs one tenant. Secrets are masked. */
export interface SnapshotMessage {
  tenant: string;
  revision: number;
  /** The two documents have their schemas in libs/config, by which the policy service has read them. */
  platform: Record<string, unknown>;
  config: Record<string, unknown>;
  keys: KeyMessage[];
  naming_key: string;
  /** For each agent that has a removed one's name, the revision of that removal. */
  namesakes: Record<string, number>;
}
export const snapshotMessageShape: Shape<SnapshotMessage> = {
  name: 'SnapshotMessage',
  fields: [
    ['tenant', 'string'],
    ['revision', 'uint'],
    ['platform', 'object'],
    ['config', 'object'],
    ['keys', () => keyMessageShape, 'list'],
    ['naming_key', 'string'],
    ['namesakes', 'uint', 'map'],
  ],
};

export interface KeyMessage {
  id: string;
  name: string;
  hash: string;
  /** admin, agent, approver or viewer. */
  kind: string;
  /** Empty means every agent. */
  agent_ids: string[];
  user_id?: string;
  expires_at?: string;
}
export const keyMessageShape: Shape<KeyMessage> = {
  name: 'KeyMessage',
  fields: [
    ['id', 'string'],
    ['name', 'string'],
    ['hash', 'string'],
    ['kind', 'string'],
    ['agent_ids', 'string', 'list'],
    ['user_id', 'string', 'optional'],
    ['expires_at', 'string', 'optional'],
  ],
};

export interface SignInSecrets {
  /** By issuer. */
  client_secrets: Record<string, string>;
  /** Seals sign-ins. It is the same for as long as the installation lives. */
  key: string;
}
export const signInSecretsShape: Shape<SignInSecrets> = {
  name: 'SignInSecrets',
  fields: [
    ['client_secrets', 'string', 'map'],
    ['key', 'string'],
  ],
};

export interface SecretsReply {
  /** By path. The platform's scrub values are under platform/. */
  values: Record<string, string>;
  /** The values to remove from results: all but the entries of kind `value`. */
  scrub_values: string[];
  data_key: string;
}
export const secretsReplyShape: Shape<SecretsReply> = {
  name: 'SecretsReply',
  fields: [
    ['values', 'string', 'map'],
    ['scrub_values', 'string', 'list'],
    ['data_key', 'string'],
  ],
};

export interface SecretSearch {
  tenant: string;
  text: string;
  /** Values to look for besides the tenant's. */
  values: string[];
}
export const secretSearchShape: Shape<SecretSearch> = {
  name: 'SecretSearch',
  fields: [
    ['tenant', 'string'],
    ['text', 'string'],
    ['values', 'string', 'list'],
  ],
};

/** In UTF-16 code units. */
export interface SecretSpan {
  start: number;
  end: number;
}
export const secretSpanShape: Shape<SecretSpan> = {
  name: 'SecretSpan',
  fields: [
    ['start', 'uint'],
    ['end', 'uint'],
  ],
};

export interface SecretSpans {
  /** In order, and apart from each other. */
  spans: SecretSpan[];
}
export const secretSpansShape: Shape<SecretSpans> = {
  name: 'SecretSpans',
  fields: [
    ['spans', () => secretSpanShape, 'list'],
  ],
};

export interface CredentialsRequest {
  tenant: string;
  /** One CLI, custom tool or MCP server, such as secure_cli/gh. */
  resource: string;
  user_id: string;
}
export const credentialsRequestShape: Shape<CredentialsRequest> = {
  name: 'CredentialsRequest',
  fields: [
    ['tenant', 'string'],
    ['resource', 'string'],
    ['user_id', 'string'],
  ],
};

export interface Credentials {
  /** By full path. */
  values: Record<string, string>;
  /** The user's own credentials for the resource, as they were saved. */
  user: Record<string, unknown>[];
}
export const credentialsShape: Shape<Credentials> = {
  name: 'Credentials',
  fields: [
    ['values', 'string', 'map'],
    ['user', 'object', 'list'],
  ],
};

export const Policy = {
  /** What has changed after a revision. Every change to a document, key or secret takes a new one. */
  getRevisions: operation({
    subject: 'toolplane.internal.v1.policy.get_revisions',
    summary: "What has changed after a revision. Every change to a document, key or secret takes a new one.",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["secure-cli-exec","mcp-manager","media-workers","subagent-supervisor","team-board"]},
    request: revisionsRequestShape,
    reply: revisionsShape,
    routes: [],
  }),
  /** All that governs one tenant, with secrets masked. An unknown tenant is not_found. */
  getSnapshot: operation({
    subject: 'toolplane.internal.v1.policy.get_snapshot',
    summary: "All that governs one tenant, with secrets masked. An unknown tenant is not_found.",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["secure-cli-exec","mcp-manager","media-workers","subagent-supervisor","team-board"]},
    request: tenantReferenceShape,
    reply: snapshotReplyShape,
    routes: [],
  }),
  /** The secrets of a tenant and of the platform, and the key to the tenant's stored text. The gateway alone may ask, since it scrubs every result. A subject for each purpose lets NATS see to that. */
  getSecrets: operation({
    subject: 'toolplane.internal.v1.policy.get_secrets',
    summary: "The secrets of a tenant and of the platform, and the key to the tenant's stored text. The gateway alone may ask, since it scrubs every result. A subject for each purpose lets NATS see to that.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: tenantReferenceShape,
    reply: secretsReplyShape,
    routes: [],
  }),
  /** The secrets of a tenant's MCP servers, and the key to its stored text. */
  getMcpSecrets: operation({
    subject: 'toolplane.internal.v1.policy.get_mcp_secrets',
    summary: "The secrets of a tenant's MCP servers, and the key to its stored text.",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["mcp-manager"]},
    request: tenantReferenceShape,
    reply: secretsReplyShape,
    routes: [],
  }),
  /** A tenant's `secrets`: its keys to providers and chat platforms. */
  getProviderSecrets: operation({
    subject: 'toolplane.internal.v1.policy.get_provider_secrets',
    summary: "A tenant's `secrets`: its keys to providers and chat platforms.",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["media-workers"]},
    request: tenantReferenceShape,
    reply: secretsReplyShape,
    routes: [],
  }),
  /** The key to a tenant's stored text, and no secret. */
  getDataKey: operation({
    subject: 'toolplane.internal.v1.policy.get_data_key',
    summary: "The key to a tenant's stored text, and no secret.",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["subagent-supervisor","team-board"]},
    request: tenantReferenceShape,
    reply: secretsReplyShape,
    routes: [],
  }),
  /** The secrets of one CLI or custom tool and one user's credential for it, for a single call. */
  getCredentials: operation({
    subject: 'toolplane.internal.v1.policy.get_credentials',
    summary: "The secrets of one CLI or custom tool and one user's credential for it, for a single call.",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["secure-cli-exec"]},
    request: credentialsRequestShape,
    reply: credentialsShape,
    routes: [],
  }),
  /** The same for one MCP server. */
  getMcpCredentials: operation({
    subject: 'toolplane.internal.v1.policy.get_mcp_credentials',
    summary: "The same for one MCP server.",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["mcp-manager"]},
    request: credentialsRequestShape,
    reply: credentialsShape,
    routes: [],
  }),
  /** Where a tenant's stored secrets lie in a text, for those who must scrub it without knowing them. */
  findStoredSecrets: operation({
    subject: 'toolplane.internal.v1.policy.find_stored_secrets',
    summary: "Where a tenant's stored secrets lie in a text, for those who must scrub it without knowing them.",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["mcp-manager","media-workers"]},
    request: secretSearchShape,
    reply: secretSpansShape,
    routes: [],
  }),
  /** Where a tenant's secrets lie in a text. Only secure-cli-exec of the release before asks this. */
  findSecrets: operation({
    subject: 'toolplane.internal.v1.policy.find_secrets',
    summary: "Where a tenant's secrets lie in a text. Only secure-cli-exec of the release before asks this.",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["secure-cli-exec"]},
    request: secretSearchShape,
    reply: secretSpansShape,
    routes: [],
  }),
  /** What the gateway needs to sign people in. It belongs to no tenant. */
  getSignInSecrets: operation({
    subject: 'toolplane.internal.v1.policy.get_sign_in_secrets',
    summary: "What the gateway needs to sign people in. It belongs to no tenant.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: doneShape,
    reply: signInSecretsShape,
    routes: [],
  }),
  /** A notice to every service, sent after each commit. */
  noteChange: operation({
    subject: 'toolplane.internal.v1.policy.note_change',
    summary: "A notice to every service, sent after each commit.",
    owner: "policy",
    reach: 'internal',
    nats: {"callers":["policy"],"listeners":["tool-gateway","secure-cli-exec","mcp-manager","media-workers","subagent-supervisor","team-board"]},
    request: revisionsRequestShape,
    reply: doneShape,
    routes: [],
  }),
};
