// Generated from proto/toolplane/internal/v1/admin.proto.
import { operation, type Shape } from '#wire';
import { type SnapshotMessage, snapshotMessageShape } from './internal-policy.ts';

export interface Actor {
  /** master, admin, agent, approver or viewer. */
  kind: string;
  /** Empty for the master. */
  tenant: string;
  /** The id of a key, or of a token's holder. */
  key_id: string;
  name: string;
  /** The only user that it may name. */
  user_id?: string;
}
export const actorShape: Shape<Actor> = {
  name: 'Actor',
  fields: [
    ['kind', 'string'],
    ['tenant', 'string'],
    ['key_id', 'string'],
    ['name', 'string'],
    ['user_id', 'string', 'optional'],
  ],
};

export interface AdminDone {
}
export const adminDoneShape: Shape<AdminDone> = {
  name: 'AdminDone',
  fields: [
  ],
};

export interface ScopeRequest {
  actor: Actor;
  /** Empty means all that the actor may see. */
  tenant: string;
}
export const scopeRequestShape: Shape<ScopeRequest> = {
  name: 'ScopeRequest',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
  ],
};

export interface ScopePageRequest {
  actor: Actor;
  /** Left out: all that this key administers. */
  tenant: string;
  page_token: string;
  page_size: number;
}
export const scopePageRequestShape: Shape<ScopePageRequest> = {
  name: 'ScopePageRequest',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['page_token', 'string'],
    ['page_size', 'uint'],
  ],
};

export interface PackedDocument {
  /** JSON, gzipped, in base64. */
  packed: string;
  revision: number;
}
export const packedDocumentShape: Shape<PackedDocument> = {
  name: 'PackedDocument',
  fields: [
    ['packed', 'string'],
    ['revision', 'uint'],
  ],
};

export interface ApplyRequest {
  actor: Actor;
  /** The document and its origins as JSON, gzipped, in base64. */
  packed: string;
  dry_run: boolean;
  prune: boolean;
  /** Applies only what differs from the last apply with this flag. */
  if_changed: boolean;
  /** Refuses when something that the file names has changed since this revision. */
  if_revision?: number;
}
export const applyRequestShape: Shape<ApplyRequest> = {
  name: 'ApplyRequest',
  fields: [
    ['actor', () => actorShape],
    ['packed', 'string'],
    ['dry_run', 'bool'],
    ['prune', 'bool'],
    ['if_changed', 'bool'],
    ['if_revision', 'uint', 'optional'],
  ],
};

export interface PreviewRequest {
  actor: Actor;
  packed: string;
  prune: boolean;
  /** Whose snapshot to give. It need not be one that the file names. */
  tenant: string;
}
export const previewRequestShape: Shape<PreviewRequest> = {
  name: 'PreviewRequest',
  fields: [
    ['actor', () => actorShape],
    ['packed', 'string'],
    ['prune', 'bool'],
    ['tenant', 'string'],
  ],
};

export interface PreviewReply {
  /** The tenants that the file changes, or all that there are when it changes the platform. */
  tenants: string[];
  /** Without keys. Missing when no tenant was asked for. */
  snapshot?: SnapshotMessage;
  warnings: string[];
}
export const previewReplyShape: Shape<PreviewReply> = {
  name: 'PreviewReply',
  fields: [
    ['tenants', 'string', 'list'],
    ['snapshot', () => snapshotMessageShape, 'optional'],
    ['warnings', 'string', 'list'],
  ],
};

export interface ConfigChange {
  path: string;
  /** added, changed or removed. */
  action: string;
  /** Secrets are masked, and long values left out. */
  before?: unknown;
  after?: unknown;
}
export const configChangeShape: Shape<ConfigChange> = {
  name: 'ConfigChange',
  fields: [
    ['path', 'string'],
    ['action', 'string'],
    ['before', 'json', 'optional'],
    ['after', 'json', 'optional'],
  ],
};

export interface ChangeReport {
  /** The newest revision: the one that was made, if any was. */
  revision: number;
  saved: boolean;
  changes: ConfigChange[];
  /** How many more changes there are than are listed. */
  changes_omitted: number;
  /** What the file leaves out, and prune would remove. */
  kept: string[];
  warnings: string[];
}
export const changeReportShape: Shape<ChangeReport> = {
  name: 'ChangeReport',
  fields: [
    ['revision', 'uint'],
    ['saved', 'bool'],
    ['changes', () => configChangeShape, 'list'],
    ['changes_omitted', 'uint'],
    ['kept', 'string', 'list'],
    ['warnings', 'string', 'list'],
  ],
};

export interface HistoryEntry {
  revision: number;
  /** Empty for the platform. */
  tenant: string;
  at: string;
  actor: string;
  key_id: string;
  cause: string;
  changes: ConfigChange[];
  changes_omitted: number;
}
export const historyEntryShape: Shape<HistoryEntry> = {
  name: 'HistoryEntry',
  fields: [
    ['revision', 'uint'],
    ['tenant', 'string'],
    ['at', 'string'],
    ['actor', 'string'],
    ['key_id', 'string'],
    ['cause', 'string'],
    ['changes', () => configChangeShape, 'list'],
    ['changes_omitted', 'uint'],
  ],
};

export interface HistoryPage {
  items: HistoryEntry[];
  next_page_token: string;
}
export const historyPageShape: Shape<HistoryPage> = {
  name: 'HistoryPage',
  fields: [
    ['items', () => historyEntryShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface RevisionRequest {
  actor: Actor;
  /** Left out: the key's own, or the platform for a master key. */
  tenant: string;
  revision: string;
}
export const revisionRequestShape: Shape<RevisionRequest> = {
  name: 'RevisionRequest',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['revision', 'string'],
  ],
};

export interface RollbackRequest {
  actor: Actor;
  /** Left out: all that this key administers. */
  tenant: string;
  revision: number;
  dry_run: boolean;
  /** Refuses when something that it would take back has changed since this revision. */
  if_revision?: number;
}
export const rollbackRequestShape: Shape<RollbackRequest> = {
  name: 'RollbackRequest',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['revision', 'uint'],
    ['dry_run', 'bool'],
    ['if_revision', 'uint', 'optional'],
  ],
};

export interface EncryptionKeyUse {
  key_id: string;
  /** How many stored values are still sealed with it. */
  values: number;
}
export const encryptionKeyUseShape: Shape<EncryptionKeyUse> = {
  name: 'EncryptionKeyUse',
  fields: [
    ['key_id', 'string'],
    ['values', 'uint'],
  ],
};

export interface RekeyReport {
  resealed: number;
  /** Newest first. */
  keys: EncryptionKeyUse[];
}
export const rekeyReportShape: Shape<RekeyReport> = {
  name: 'RekeyReport',
  fields: [
    ['resealed', 'uint'],
    ['keys', () => encryptionKeyUseShape, 'list'],
  ],
};

export interface TenantSummary {
  name: string;
  enabled: boolean;
  description: string;
  revision: number;
  agent_count: number;
  /** A master key disabled it, so only a master key can enable it. */
  suspended: boolean;
}
export const tenantSummaryShape: Shape<TenantSummary> = {
  name: 'TenantSummary',
  fields: [
    ['name', 'string'],
    ['enabled', 'bool'],
    ['description', 'string'],
    ['revision', 'uint'],
    ['agent_count', 'uint'],
    ['suspended', 'bool'],
  ],
};

export interface TenantPage {
  items: TenantSummary[];
  next_page_token: string;
}
export const tenantPageShape: Shape<TenantPage> = {
  name: 'TenantPage',
  fields: [
    ['items', () => tenantSummaryShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface ResourceRequest {
  actor: Actor;
  /** From the top of a file, such as tenants, acme, agents, coder. */
  path: string[];
}
export const resourceRequestShape: Shape<ResourceRequest> = {
  name: 'ResourceRequest',
  fields: [
    ['actor', () => actorShape],
    ['path', 'string', 'list'],
  ],
};

export interface ResourceListRequest {
  actor: Actor;
  path: string[];
  page_token: string;
  page_size: number;
}
export const resourceListRequestShape: Shape<ResourceListRequest> = {
  name: 'ResourceListRequest',
  fields: [
    ['actor', () => actorShape],
    ['path', 'string', 'list'],
    ['page_token', 'string'],
    ['page_size', 'uint'],
  ],
};

export interface Resource {
  name: string;
  /** Changes whenever the value does, secrets included. */
  version: string;
  value: unknown;
}
export const resourceShape: Shape<Resource> = {
  name: 'Resource',
  fields: [
    ['name', 'string'],
    ['version', 'string'],
    ['value', 'json'],
  ],
};

export interface ResourcePage {
  items: Resource[];
  next_page_token: string;
}
export const resourcePageShape: Shape<ResourcePage> = {
  name: 'ResourcePage',
  fields: [
    ['items', () => resourceShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface ResourceWrite {
  actor: Actor;
  path: string[];
  /** put, patch or delete. */
  mode: string;
  value: unknown;
  /** The version that was read, or * for any. Needed to put over an existing value. */
  version: string;
  /** Refuses when there is a value already. */
  if_absent: boolean;
  /** Refuses when the tenant, or the platform, has changed since this revision. */
  if_revision?: number;
}
export const resourceWriteShape: Shape<ResourceWrite> = {
  name: 'ResourceWrite',
  fields: [
    ['actor', () => actorShape],
    ['path', 'string', 'list'],
    ['mode', 'string'],
    ['value', 'json'],
    ['version', 'string'],
    ['if_absent', 'bool'],
    ['if_revision', 'uint', 'optional'],
  ],
};

export interface ResourceWritten {
  resource: Resource;
  revision: number;
  warnings: string[];
}
export const resourceWrittenShape: Shape<ResourceWritten> = {
  name: 'ResourceWritten',
  fields: [
    ['resource', () => resourceShape],
    ['revision', 'uint'],
    ['warnings', 'string', 'list'],
  ],
};

export interface EffectiveSettingsRequest {
  actor: Actor;
  tenant: string;
  /** Left out: what an agent with no settings of its own gets. */
  agent_id: string;
}
export const effectiveSettingsRequestShape: Shape<EffectiveSettingsRequest> = {
  name: 'EffectiveSettingsRequest',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['agent_id', 'string'],
  ],
};

export interface EffectiveSettings {
  tool: string;
  /** agent, tenant, platform or default. */
  tier: string;
  /** With the tool's own defaults filled in. */
  value: Record<string, unknown>;
  /** JSON Schema of the tool's settings. */
  schema: Record<string, unknown>;
}
export const effectiveSettingsShape: Shape<EffectiveSettings> = {
  name: 'EffectiveSettings',
  fields: [
    ['tool', 'string'],
    ['tier', 'string'],
    ['value', 'object'],
    ['schema', 'object'],
  ],
};

export interface EffectiveSettingsList {
  items: EffectiveSettings[];
}
export const effectiveSettingsListShape: Shape<EffectiveSettingsList> = {
  name: 'EffectiveSettingsList',
  fields: [
    ['items', () => effectiveSettingsShape, 'list'],
  ],
};

export interface KeyRequest {
  actor: Actor;
  tenant: string;
  /** Shown in history and in the journal. */
  name: string;
  /** admin, agent, approver or viewer. */
  kind: string;
  /** Left out: every agent. */
  agent_ids: string[];
  /** The only user that it may name. Left out: any. */
  user_id: string;
  /** Left out: never. */
  expires_at: string;
}
export const keyRequestShape: Shape<KeyRequest> = {
  name: 'KeyRequest',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['name', 'string'],
    ['kind', 'string'],
    ['agent_ids', 'string', 'list'],
    ['user_id', 'string'],
    ['expires_at', 'string'],
  ],
};

export interface KeyInfo {
  id: string;
  name: string;
  kind: string;
  agent_ids: string[];
  created_at: string;
  created_by: string;
  /** Empty unless it was revoked. */
  revoked_at: string;
  user_id: string;
  /** Empty means never. */
  expires_at: string;
  /** Up to a minute behind. Empty until it is used. */
  last_used_at: string;
}
export const keyInfoShape: Shape<KeyInfo> = {
  name: 'KeyInfo',
  fields: [
    ['id', 'string'],
    ['name', 'string'],
    ['kind', 'string'],
    ['agent_ids', 'string', 'list'],
    ['created_at', 'string'],
    ['created_by', 'string'],
    ['revoked_at', 'string'],
    ['user_id', 'string'],
    ['expires_at', 'string'],
    ['last_used_at', 'string'],
  ],
};

export interface KeyUse {
  id: string;
  at: string;
}
export const keyUseShape: Shape<KeyUse> = {
  name: 'KeyUse',
  fields: [
    ['id', 'string'],
    ['at', 'string'],
  ],
};

export interface KeyUseReport {
  uses: KeyUse[];
}
export const keyUseReportShape: Shape<KeyUseReport> = {
  name: 'KeyUseReport',
  fields: [
    ['uses', () => keyUseShape, 'list'],
  ],
};

export interface CreatedKey {
  info: KeyInfo;
  key: string;
}
export const createdKeyShape: Shape<CreatedKey> = {
  name: 'CreatedKey',
  fields: [
    ['info', () => keyInfoShape],
    ['key', 'string'],
  ],
};

export interface DerivedKey {
  tenant: string;
  name: string;
  kind: string;
  hash: string;
}
export const derivedKeyShape: Shape<DerivedKey> = {
  name: 'DerivedKey',
  fields: [
    ['tenant', 'string'],
    ['name', 'string'],
    ['kind', 'string'],
    ['hash', 'string'],
  ],
};

export interface KeyRegistration {
  actor: Actor;
  keys: DerivedKey[];
}
export const keyRegistrationShape: Shape<KeyRegistration> = {
  name: 'KeyRegistration',
  fields: [
    ['actor', () => actorShape],
    ['keys', () => derivedKeyShape, 'list'],
  ],
};

export interface ReusedNamesRequest {
  actor: Actor;
}
export const reusedNamesRequestShape: Shape<ReusedNamesRequest> = {
  name: 'ReusedNamesRequest',
  fields: [
    ['actor', () => actorShape],
  ],
};

export interface ReusedName {
  tenant: string;
  /** The revision that last removed a tenant of this name. */
  removal: number;
}
export const reusedNameShape: Shape<ReusedName> = {
  name: 'ReusedName',
  fields: [
    ['tenant', 'string'],
    ['removal', 'uint'],
  ],
};

export interface ReusedNames {
  items: ReusedName[];
}
export const reusedNamesShape: Shape<ReusedNames> = {
  name: 'ReusedNames',
  fields: [
    ['items', () => reusedNameShape, 'list'],
  ],
};

export interface KeyReference {
  actor: Actor;
  tenant: string;
  id: string;
}
export const keyReferenceShape: Shape<KeyReference> = {
  name: 'KeyReference',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['id', 'string'],
  ],
};

export interface KeyPage {
  items: KeyInfo[];
  next_page_token: string;
}
export const keyPageShape: Shape<KeyPage> = {
  name: 'KeyPage',
  fields: [
    ['items', () => keyInfoShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface UserCredentialWrite {
  actor: Actor;
  tenant: string;
  /** secure_cli/<binary> or mcp_servers/<server>. */
  resource: string;
  user_id: string;
  credential: Record<string, unknown>;
  /** The version that was listed. Empty, or *, for any. */
  version: string;
  /** Refuses when there is a credential already. */
  if_absent: boolean;
}
export const userCredentialWriteShape: Shape<UserCredentialWrite> = {
  name: 'UserCredentialWrite',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['resource', 'string'],
    ['user_id', 'string'],
    ['credential', 'object'],
    ['version', 'string'],
    ['if_absent', 'bool'],
  ],
};

export interface UserCredentialListRequest {
  actor: Actor;
  tenant: string;
  resource: string;
  page_token: string;
  page_size: number;
}
export const userCredentialListRequestShape: Shape<UserCredentialListRequest> = {
  name: 'UserCredentialListRequest',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['resource', 'string'],
    ['page_token', 'string'],
    ['page_size', 'uint'],
  ],
};

export interface UserCredentialInfo {
  user_id: string;
  credential_type: string;
  host_scope: string;
  /** The names of its variables and headers. */
  names: string[];
  updated_at: string;
  /** Changes whenever the credential is set. */
  version: string;
}
export const userCredentialInfoShape: Shape<UserCredentialInfo> = {
  name: 'UserCredentialInfo',
  fields: [
    ['user_id', 'string'],
    ['credential_type', 'string'],
    ['host_scope', 'string'],
    ['names', 'string', 'list'],
    ['updated_at', 'string'],
    ['version', 'string'],
  ],
};

export interface UserCredentialPage {
  items: UserCredentialInfo[];
  next_page_token: string;
}
export const userCredentialPageShape: Shape<UserCredentialPage> = {
  name: 'UserCredentialPage',
  fields: [
    ['items', () => userCredentialInfoShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface ExportedConfig {
  revision: number;
  document: Record<string, unknown>;
}
export const exportedConfigShape: Shape<ExportedConfig> = {
  name: 'ExportedConfig',
  fields: [
    ['revision', 'uint'],
    ['document', 'object'],
  ],
};

export interface ExplainedStep {
  step: string;
  /** kept, removed or restored; for a rule, the verdict that it gives when it applies. */
  effect: string;
  detail: string;
  /** In the configuration. Empty for a built-in rule. */
  path: string;
  /** The file and line, or the revision, that set it. */
  origin: string;
}
export const explainedStepShape: Shape<ExplainedStep> = {
  name: 'ExplainedStep',
  fields: [
    ['step', 'string'],
    ['effect', 'string'],
    ['detail', 'string'],
    ['path', 'string'],
    ['origin', 'string'],
  ],
};

export interface ToolExplanation {
  tool: string;
  available: boolean;
  decisive: ExplainedStep;
  steps: ExplainedStep[];
}
export const toolExplanationShape: Shape<ToolExplanation> = {
  name: 'ToolExplanation',
  fields: [
    ['tool', 'string'],
    ['available', 'bool'],
    ['decisive', () => explainedStepShape],
    ['steps', () => explainedStepShape, 'list'],
  ],
};

export interface Explanation {
  revision: number;
  items: ToolExplanation[];
}
export const explanationShape: Shape<Explanation> = {
  name: 'Explanation',
  fields: [
    ['revision', 'uint'],
    ['items', () => toolExplanationShape, 'list'],
  ],
};

export const Admin = {
  /** Applies a file, all or nothing. */
  apply: operation({
    subject: 'toolplane.internal.v1.admin.apply',
    summary: "Applies a file, all or nothing.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: applyRequestShape,
    reply: changeReportShape,
    routes: [],
  }),
  /** Checks a file as Apply does, saves nothing, and gives a snapshot that it would produce. */
  preview: operation({
    subject: 'toolplane.internal.v1.admin.preview',
    summary: "Checks a file as Apply does, saves nothing, and gives a snapshot that it would produce.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: previewRequestShape,
    reply: previewReplyShape,
    routes: [],
  }),
  /** The configuration as a file, with secrets masked. */
  export: operation({
    subject: 'toolplane.internal.v1.admin.export',
    summary: "The configuration as a file, with secrets masked.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: scopeRequestShape,
    reply: packedDocumentShape,
    routes: [],
  }),
  /** Where each part of a tenant's and the platform's configuration was written. */
  origins: operation({
    subject: 'toolplane.internal.v1.admin.origins',
    summary: "Where each part of a tenant's and the platform's configuration was written.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: scopeRequestShape,
    reply: packedDocumentShape,
    routes: [],
  }),
  /** Who changed what, newest first. */
  history: operation({
    subject: 'toolplane.internal.v1.admin.history',
    summary: "Who changed what, newest first.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: scopePageRequestShape,
    reply: historyPageShape,
    routes: [
      {"id":"Configuration_history","summary":"Who changed what, newest first.","method":"GET","path":"/v1/admin/history","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"query","field":"tenant","type":"string","description":"Left out: all that this key administers."},{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"page_size","type":"uint"}]},
    ],
  }),
  /** What one revision changed for one tenant, or for the platform. */
  revision: operation({
    subject: 'toolplane.internal.v1.admin.revision',
    summary: "What one revision changed for one tenant, or for the platform.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: revisionRequestShape,
    reply: historyEntryShape,
    routes: [
      {"id":"Configuration_revision","summary":"What one revision changed for one tenant, or for the platform.","method":"GET","path":"/v1/admin/history/{revision}","keys":["admin","viewer","master"],"inputs":[{"name":"revision","in":"path","field":"revision","type":"string"},{"name":"tenant","in":"query","field":"tenant","type":"string","description":"Left out: the key's own, or the platform for a master key."}]},
    ],
  }),
  /** Returns to an earlier revision, as a new one. No key or secret comes back. */
  rollback: operation({
    subject: 'toolplane.internal.v1.admin.rollback',
    summary: "Returns to an earlier revision, as a new one. No key or secret comes back.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: rollbackRequestShape,
    reply: changeReportShape,
    routes: [
      {"id":"Configuration_rollback","summary":"Returns to an earlier revision, as a new one. No key or secret comes back.","method":"POST","path":"/v1/admin/rollback","keys":["admin","master"],"inputs":[{"name":"tenant","in":"body","field":"tenant","type":"string","description":"Left out: all that this key administers."},{"name":"revision","in":"body","field":"revision","type":"uint","required":true},{"name":"dry_run","in":"body","field":"dry_run","type":"bool"},{"name":"if_revision","in":"body","field":"if_revision","type":"uint","description":"Refuses when something that it would take back has changed since this revision."}],"changes_config":true},
    ],
  }),
  /** Seals every secret under the newest encryption key. Master only. */
  rekey: operation({
    subject: 'toolplane.internal.v1.admin.rekey',
    summary: "Seals every secret under the newest encryption key. Master only.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: scopeRequestShape,
    reply: rekeyReportShape,
    routes: [
      {"id":"Configuration_rekey","summary":"Seals every secret under the newest encryption key. Master only.","method":"POST","path":"/v1/admin/rekey","keys":["master"],"inputs":[]},
    ],
  }),
};

export const Resources = {
  /** Lists the tenants that this key administers, sorted by name. */
  listTenants: operation({
    subject: 'toolplane.internal.v1.resources.list_tenants',
    summary: "Lists the tenants that this key administers, sorted by name.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: scopePageRequestShape,
    reply: tenantPageShape,
    routes: [
      {"id":"Tenants_list","summary":"Lists the tenants that this key administers, sorted by name.","method":"GET","path":"/v1/admin/tenants","keys":["admin","viewer","master"],"inputs":[{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"page_size","type":"uint"}]},
    ],
  }),
  /** The items of a section, sorted by name. */
  list: operation({
    subject: 'toolplane.internal.v1.resources.list',
    summary: "The items of a section, sorted by name.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: resourceListRequestShape,
    reply: resourcePageShape,
    routes: [],
  }),
  read: operation({
    subject: 'toolplane.internal.v1.resources.read',
    summary: "",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: resourceRequestShape,
    reply: resourceShape,
    routes: [],
  }),
  write: operation({
    subject: 'toolplane.internal.v1.resources.write',
    summary: "",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: resourceWriteShape,
    reply: resourceWrittenShape,
    routes: [],
  }),
  /** Each tool's settings in force, and the tier they come from. */
  effectiveSettings: operation({
    subject: 'toolplane.internal.v1.resources.effective_settings',
    summary: "Each tool's settings in force, and the tier they come from.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: effectiveSettingsRequestShape,
    reply: effectiveSettingsListShape,
    routes: [
      {"id":"Tenants_effectiveSettings","summary":"Each tool's settings in force, and the tier they come from.","method":"GET","path":"/v1/admin/tenants/{tenant}/effective-settings","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string","description":"Left out: what an agent with no settings of its own gets."}]},
    ],
  }),
};

export const Keys = {
  /** Creates a key, which is shown only in this reply. */
  create: operation({
    subject: 'toolplane.internal.v1.keys.create',
    summary: "Creates a key, which is shown only in this reply.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: keyRequestShape,
    reply: createdKeyShape,
    routes: [
      {"id":"Keys_create","summary":"Creates a key, which is shown only in this reply.","method":"POST","path":"/v1/admin/tenants/{tenant}/keys","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"name","in":"body","field":"name","type":"string","description":"Shown in history and in the journal.","required":true,"pattern":"^[^\\p{Cc}\\p{Cs}]{1,100}$","expected":"1 to 100 printable characters"},{"name":"kind","in":"body","field":"kind","type":"string","description":"admin, agent, approver or viewer.","choices":["admin","agent","approver","viewer"],"default":"agent"},{"name":"agent_ids","in":"body","field":"agent_ids","type":"list","description":"Left out: every agent.","max":1000},{"name":"user_id","in":"body","field":"user_id","type":"string","description":"The only user that it may name. Left out: any."},{"name":"expires_at","in":"body","field":"expires_at","type":"string","description":"Left out: never.","time":true}],"changes_config":true,"no_store":true},
    ],
  }),
  /** Adds keys that the caller derived. One that is known, or was revoked, is left as it is. */
  register: operation({
    subject: 'toolplane.internal.v1.keys.register',
    summary: "Adds keys that the caller derived. One that is known, or was revoked, is left as it is.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: keyRegistrationShape,
    reply: adminDoneShape,
    routes: [],
  }),
  /** Records when keys were last used. It makes no revision. */
  noteUses: operation({
    subject: 'toolplane.internal.v1.keys.note_uses',
    summary: "Records when keys were last used. It makes no revision.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: keyUseReportShape,
    reply: adminDoneShape,
    routes: [],
  }),
  /** A tenant that took a removed one's name must not be given the same derived keys. */
  listReusedNames: operation({
    subject: 'toolplane.internal.v1.keys.list_reused_names',
    summary: "A tenant that took a removed one's name must not be given the same derived keys.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: reusedNamesRequestShape,
    reply: reusedNamesShape,
    routes: [],
  }),
  /** Lists keys, revoked ones too. */
  list: operation({
    subject: 'toolplane.internal.v1.keys.list',
    summary: "Lists keys, revoked ones too.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: scopePageRequestShape,
    reply: keyPageShape,
    routes: [
      {"id":"Keys_list","summary":"Lists keys, revoked ones too.","method":"GET","path":"/v1/admin/tenants/{tenant}/keys","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"page_size","type":"uint"}]},
    ],
  }),
  /** Revokes a key, and with it work that has not started. */
  revoke: operation({
    subject: 'toolplane.internal.v1.keys.revoke',
    summary: "Revokes a key, and with it work that has not started.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: keyReferenceShape,
    reply: keyInfoShape,
    routes: [
      {"id":"Keys_revoke","summary":"Revokes a key, and with it work that has not started.","method":"DELETE","path":"/v1/admin/tenants/{tenant}/keys/{id}","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"id","type":"string"}],"changes_config":true},
    ],
  }),
};

export const UserCredentials = {
  set: operation({
    subject: 'toolplane.internal.v1.user_credentials.set',
    summary: "",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: userCredentialWriteShape,
    reply: userCredentialInfoShape,
    routes: [],
  }),
  list: operation({
    subject: 'toolplane.internal.v1.user_credentials.list',
    summary: "",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: userCredentialListRequestShape,
    reply: userCredentialPageShape,
    routes: [],
  }),
  remove: operation({
    subject: 'toolplane.internal.v1.user_credentials.remove',
    summary: "",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: userCredentialWriteShape,
    reply: adminDoneShape,
    routes: [],
  }),
};
