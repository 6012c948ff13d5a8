// Generated from proto/toolplane/http/v1/knowledge.proto.
import { operation, type Shape } from '#wire';
import { type VaultNotes, vaultNotesShape } from '#wire';
import { type VaultPaths, vaultPathsShape } from '#wire';
import { type GraphRecords, graphRecordsShape } from '#wire';
import { type GraphEntityIds, graphEntityIdsShape } from '#wire';
import { type SkillUpload, skillUploadShape } from '#wire';
import { type VaultPage, vaultPageShape } from '#wire';
import { type SavedVaultNotes, savedVaultNotesShape } from '#wire';
import { type RemovedKnowledge, removedKnowledgeShape } from '#wire';
import { type SavedGraphRecords, savedGraphRecordsShape } from '#wire';
import { type PageInput, pageInputShape } from './http-configuration.ts';
import { type SkillPage, skillPageShape } from '#wire';
import { type SavedSkillUpload, savedSkillUploadShape } from '#wire';
import { type SkillVersion, skillVersionShape } from '#wire';
import { type Streamed, streamedShape } from './http-journal.ts';
import { type UploadedFile, uploadedFileShape } from '#wire';

/** With none of these, the scope is `shared`: every agent of the tenant. */
export interface KnowledgeScope {
  /** For this agent alone. */
  agent_id?: string;
  /** With agent_id: for this user of it alone. */
  user_id?: string;
  /** For this team's agents. */
  team?: string;
}
export const knowledgeScopeShape: Shape<KnowledgeScope> = {
  name: 'KnowledgeScope',
  fields: [
    ['agent_id', 'string', 'optional'],
    ['user_id', 'string', 'optional'],
    ['team', 'string', 'optional'],
  ],
};

export interface VaultPageInput {
  tenant: string;
  scope: KnowledgeScope;
  page_token?: string;
  page_size?: number;
}
export const vaultPageInputShape: Shape<VaultPageInput> = {
  name: 'VaultPageInput',
  fields: [
    ['tenant', 'string'],
    ['scope', () => knowledgeScopeShape],
    ['page_token', 'string', 'optional'],
    ['page_size', 'uint', 'optional'],
  ],
};

export interface VaultNotesUpload {
  tenant: string;
  scope: KnowledgeScope;
  body: VaultNotes;
}
export const vaultNotesUploadShape: Shape<VaultNotesUpload> = {
  name: 'VaultNotesUpload',
  fields: [
    ['tenant', 'string'],
    ['scope', () => knowledgeScopeShape],
    ['body', () => vaultNotesShape],
  ],
};

export interface VaultPathsUpload {
  tenant: string;
  scope: KnowledgeScope;
  body: VaultPaths;
}
export const vaultPathsUploadShape: Shape<VaultPathsUpload> = {
  name: 'VaultPathsUpload',
  fields: [
    ['tenant', 'string'],
    ['scope', () => knowledgeScopeShape],
    ['body', () => vaultPathsShape],
  ],
};

export interface GraphRecordsUpload {
  tenant: string;
  scope: KnowledgeScope;
  body: GraphRecords;
}
export const graphRecordsUploadShape: Shape<GraphRecordsUpload> = {
  name: 'GraphRecordsUpload',
  fields: [
    ['tenant', 'string'],
    ['scope', () => knowledgeScopeShape],
    ['body', () => graphRecordsShape],
  ],
};

export interface GraphIdsUpload {
  tenant: string;
  scope: KnowledgeScope;
  body: GraphEntityIds;
}
export const graphIdsUploadShape: Shape<GraphIdsUpload> = {
  name: 'GraphIdsUpload',
  fields: [
    ['tenant', 'string'],
    ['scope', () => knowledgeScopeShape],
    ['body', () => graphEntityIdsShape],
  ],
};

export interface SkillImport {
  tenant: string;
  body: SkillUpload;
}
export const skillImportShape: Shape<SkillImport> = {
  name: 'SkillImport',
  fields: [
    ['tenant', 'string'],
    ['body', () => skillUploadShape],
  ],
};

export interface SkillInput {
  tenant: string;
  slug: string;
  /** Left out: the latest. */
  version?: number;
}
export const skillInputShape: Shape<SkillInput> = {
  name: 'SkillInput',
  fields: [
    ['tenant', 'string'],
    ['slug', 'string'],
    ['version', 'uint', 'optional'],
  ],
};

export interface FileInput {
  path: string;
  agent_id: string;
  user_id: string;
}
export const fileInputShape: Shape<FileInput> = {
  name: 'FileInput',
  fields: [
    ['path', 'string'],
    ['agent_id', 'string'],
    ['user_id', 'string'],
  ],
};

export const Vault = {
  /** Lists one scope's documents by path. */
  list: operation({
    subject: 'toolplane.http.v1.vault.list',
    summary: "Lists one scope's documents by path.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: vaultPageInputShape,
    reply: vaultPageShape,
    routes: [
      {"id":"Vault_list","summary":"Lists one scope's documents by path.","method":"GET","path":"/v1/admin/tenants/{tenant}/vault","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string","within":"scope","description":"For this agent alone."},{"name":"user_id","in":"query","field":"user_id","type":"string","within":"scope","description":"With agent_id: for this user of it alone."},{"name":"team","in":"query","field":"team","type":"string","within":"scope","description":"For this team's agents."},{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"page_size","type":"uint"}]},
    ],
  }),
  /** Creates or replaces documents by path, all or none. */
  save: operation({
    subject: 'toolplane.http.v1.vault.save',
    summary: "Creates or replaces documents by path, all or none.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: vaultNotesUploadShape,
    reply: savedVaultNotesShape,
    routes: [
      {"id":"Vault_save","summary":"Creates or replaces documents by path, all or none.","method":"POST","path":"/v1/admin/tenants/{tenant}/vault","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string","within":"scope","description":"For this agent alone."},{"name":"user_id","in":"query","field":"user_id","type":"string","within":"scope","description":"With agent_id: for this user of it alone."},{"name":"team","in":"query","field":"team","type":"string","within":"scope","description":"For this team's agents."}],"upload":"body"},
    ],
  }),
  /** Removes documents by path. */
  remove: operation({
    subject: 'toolplane.http.v1.vault.remove',
    summary: "Removes documents by path.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: vaultPathsUploadShape,
    reply: removedKnowledgeShape,
    routes: [
      {"id":"Vault_remove","summary":"Removes documents by path.","method":"POST","path":"/v1/admin/tenants/{tenant}/vault/remove","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string","within":"scope","description":"For this agent alone."},{"name":"user_id","in":"query","field":"user_id","type":"string","within":"scope","description":"With agent_id: for this user of it alone."},{"name":"team","in":"query","field":"team","type":"string","within":"scope","description":"For this team's agents."}],"upload":"body"},
    ],
  }),
};

export const Graph = {
  /** Creates or replaces entities and relations, all or none. */
  save: operation({
    subject: 'toolplane.http.v1.graph.save',
    summary: "Creates or replaces entities and relations, all or none.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: graphRecordsUploadShape,
    reply: savedGraphRecordsShape,
    routes: [
      {"id":"Graph_save","summary":"Creates or replaces entities and relations, all or none.","method":"POST","path":"/v1/admin/tenants/{tenant}/graph","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string","within":"scope","description":"For this agent alone."},{"name":"user_id","in":"query","field":"user_id","type":"string","within":"scope","description":"With agent_id: for this user of it alone."},{"name":"team","in":"query","field":"team","type":"string","within":"scope","description":"For this team's agents."}],"upload":"body"},
    ],
  }),
  /** Removes entities, with their relations. */
  remove: operation({
    subject: 'toolplane.http.v1.graph.remove',
    summary: "Removes entities, with their relations.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: graphIdsUploadShape,
    reply: removedKnowledgeShape,
    routes: [
      {"id":"Graph_remove","summary":"Removes entities, with their relations.","method":"POST","path":"/v1/admin/tenants/{tenant}/graph/remove","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string","within":"scope","description":"For this agent alone."},{"name":"user_id","in":"query","field":"user_id","type":"string","within":"scope","description":"With agent_id: for this user of it alone."},{"name":"team","in":"query","field":"team","type":"string","within":"scope","description":"For this team's agents."}],"upload":"body"},
    ],
  }),
};

export const Skills = {
  /** Lists the imported and the public skills. */
  list: operation({
    subject: 'toolplane.http.v1.skills.list',
    summary: "Lists the imported and the public skills.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: pageInputShape,
    reply: skillPageShape,
    routes: [
      {"id":"Skills_list","summary":"Lists the imported and the public skills.","method":"GET","path":"/v1/admin/tenants/{tenant}/skills","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"page_size","type":"uint"}]},
    ],
  }),
  /** Imports a skill. Other content makes a new version. */
  save: operation({
    subject: 'toolplane.http.v1.skills.save',
    summary: "Imports a skill. Other content makes a new version.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: skillImportShape,
    reply: savedSkillUploadShape,
    routes: [
      {"id":"Skills_save","summary":"Imports a skill. Other content makes a new version.","method":"POST","path":"/v1/admin/tenants/{tenant}/skills","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"}],"upload":"body"},
    ],
  }),
  /** One version of a skill, with its files. */
  get: operation({
    subject: 'toolplane.http.v1.skills.get',
    summary: "One version of a skill, with its files.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: skillInputShape,
    reply: skillVersionShape,
    routes: [
      {"id":"Skills_get","summary":"One version of a skill, with its files.","method":"GET","path":"/v1/admin/tenants/{tenant}/skills/{slug}","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"slug","in":"path","field":"slug","type":"string"},{"name":"version","in":"query","field":"version","type":"uint","description":"Left out: the latest.","min":1}]},
    ],
  }),
  /** Removes a skill, and its copies in workspaces. */
  remove: operation({
    subject: 'toolplane.http.v1.skills.remove',
    summary: "Removes a skill, and its copies in workspaces.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: skillInputShape,
    reply: removedKnowledgeShape,
    routes: [
      {"id":"Skills_remove","summary":"Removes a skill, and its copies in workspaces.","method":"DELETE","path":"/v1/admin/tenants/{tenant}/skills/{slug}","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"slug","in":"path","field":"slug","type":"string"}]},
    ],
  }),
};

export const Files = {
  /** Downloads a workspace file as it is, without scrubbing. */
  download: operation({
    subject: 'toolplane.http.v1.files.download',
    summary: "Downloads a workspace file as it is, without scrubbing.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: fileInputShape,
    reply: streamedShape,
    routes: [
      {"id":"Files_download","summary":"Downloads a workspace file as it is, without scrubbing.","method":"GET","path":"/v1/files/{path}","keys":["agent","admin","master"],"inputs":[{"name":"path","in":"path","field":"path","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string","required":true},{"name":"user_id","in":"query","field":"user_id","type":"string"}],"streams":["application/octet-stream"],"raw":true},
    ],
  }),
  /** Creates or replaces a workspace file, all at once. */
  upload: operation({
    subject: 'toolplane.http.v1.files.upload',
    summary: "Creates or replaces a workspace file, all at once.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: fileInputShape,
    reply: uploadedFileShape,
    routes: [
      {"id":"Files_upload","summary":"Creates or replaces a workspace file, all at once.","method":"PUT","path":"/v1/files/{path}","keys":["agent","admin","master"],"inputs":[{"name":"path","in":"path","field":"path","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string","required":true},{"name":"user_id","in":"query","field":"user_id","type":"string"}],"raw":true},
    ],
  }),
};
