// Generated from proto/toolplane/v1/knowledge.proto.
import type { Shape } from '../shape.ts';

export interface UploadedFile {
  path: string;
  size: number;
  /** Why the upload cannot be undone, if it cannot. */
  warning?: string;
}
export const uploadedFileShape: Shape<UploadedFile> = {
  name: 'UploadedFile',
  fields: [
    ['path', 'string'],
    ['size', 'number'],
    ['warning', 'string', 'optional'],
  ],
};

export interface VaultNote {
  /** Relative, such as projects/Atlas.md. It is the note's identity in its scope. */
  path: string;
  /** Markdown, with any front matter. */
  content: string;
  /** Left out: from the front matter, or else the file's name. */
  title: string;
  /** context, memory, note, skill or episodic. Left out: from the front matter, or else note. */
  type: string;
}
export const vaultNoteShape: Shape<VaultNote> = {
  name: 'VaultNote',
  fields: [
    ['path', 'string'],
    ['content', 'string'],
    ['title', 'string'],
    ['type', 'string'],
  ],
};

export interface VaultNotes {
  documents: VaultNote[];
}
export const vaultNotesShape: Shape<VaultNotes> = {
  name: 'VaultNotes',
  fields: [
    ['documents', () => vaultNoteShape, 'list'],
  ],
};

export interface SavedVaultNote {
  doc_id: string;
  path: string;
  /** created, updated or unchanged. */
  outcome: string;
  warning: string;
}
export const savedVaultNoteShape: Shape<SavedVaultNote> = {
  name: 'SavedVaultNote',
  fields: [
    ['doc_id', 'string'],
    ['path', 'string'],
    ['outcome', 'string'],
    ['warning', 'string'],
  ],
};

export interface SavedVaultNotes {
  documents: SavedVaultNote[];
}
export const savedVaultNotesShape: Shape<SavedVaultNotes> = {
  name: 'SavedVaultNotes',
  fields: [
    ['documents', () => savedVaultNoteShape, 'list'],
  ],
};

export interface ListedVaultNote {
  doc_id: string;
  path: string;
  title: string;
  type: string;
  /** SHA-256 of the content as UTF-8, in hex. */
  digest: string;
}
export const listedVaultNoteShape: Shape<ListedVaultNote> = {
  name: 'ListedVaultNote',
  fields: [
    ['doc_id', 'string'],
    ['path', 'string'],
    ['title', 'string'],
    ['type', 'string'],
    ['digest', 'string'],
  ],
};

export interface VaultPage {
  items: ListedVaultNote[];
  /** Empty on the last page. */
  next_page_token: string;
}
export const vaultPageShape: Shape<VaultPage> = {
  name: 'VaultPage',
  fields: [
    ['items', () => listedVaultNoteShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface VaultPaths {
  paths: string[];
}
export const vaultPathsShape: Shape<VaultPaths> = {
  name: 'VaultPaths',
  fields: [
    ['paths', 'string', 'list'],
  ],
};

export interface GraphRecords {
  /** Entities (id, name, type, description) and relations (source, target, type). Both may have properties, valid_from and valid_until. */
  records: Record<string, unknown>[];
}
export const graphRecordsShape: Shape<GraphRecords> = {
  name: 'GraphRecords',
  fields: [
    ['records', 'object', 'list'],
  ],
};

export interface SavedGraphRecords {
  entities: number;
  relations: number;
}
export const savedGraphRecordsShape: Shape<SavedGraphRecords> = {
  name: 'SavedGraphRecords',
  fields: [
    ['entities', 'uint'],
    ['relations', 'uint'],
  ],
};

export interface GraphEntityIds {
  ids: string[];
}
export const graphEntityIdsShape: Shape<GraphEntityIds> = {
  name: 'GraphEntityIds',
  fields: [
    ['ids', 'string', 'list'],
  ],
};

export interface RemovedKnowledge {
  removed: number;
}
export const removedKnowledgeShape: Shape<RemovedKnowledge> = {
  name: 'RemovedKnowledge',
  fields: [
    ['removed', 'uint'],
  ],
};

export interface SkillFileBytes {
  /** Relative to the skill's folder. */
  path: string;
  content_base64: string;
  executable: boolean;
}
export const skillFileBytesShape: Shape<SkillFileBytes> = {
  name: 'SkillFileBytes',
  fields: [
    ['path', 'string'],
    ['content_base64', 'string'],
    ['executable', 'bool'],
  ],
};

export interface SkillUpload {
  files: SkillFileBytes[];
  /** public, or private for the agents in grants. Left out: as it was, or public without grants. */
  visibility: string;
  grants: string[];
}
export const skillUploadShape: Shape<SkillUpload> = {
  name: 'SkillUpload',
  fields: [
    ['files', () => skillFileBytesShape, 'list'],
    ['visibility', 'string'],
    ['grants', 'string', 'list'],
  ],
};

export interface SkillSummary {
  slug: string;
  name: string;
  description: string;
  version: number;
  visibility: string;
  grants: string[];
  /** The agent that published it. Empty for an imported skill. */
  published_by: string;
}
export const skillSummaryShape: Shape<SkillSummary> = {
  name: 'SkillSummary',
  fields: [
    ['slug', 'string'],
    ['name', 'string'],
    ['description', 'string'],
    ['version', 'uint'],
    ['visibility', 'string'],
    ['grants', 'string', 'list'],
    ['published_by', 'string'],
  ],
};

export interface SavedSkillUpload {
  skill: SkillSummary;
  /** created, updated or unchanged. */
  outcome: string;
}
export const savedSkillUploadShape: Shape<SavedSkillUpload> = {
  name: 'SavedSkillUpload',
  fields: [
    ['skill', () => skillSummaryShape],
    ['outcome', 'string'],
  ],
};

export interface SkillPage {
  items: SkillSummary[];
  /** Empty on the last page. */
  next_page_token: string;
}
export const skillPageShape: Shape<SkillPage> = {
  name: 'SkillPage',
  fields: [
    ['items', () => skillSummaryShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface SkillVersion {
  skill: SkillSummary;
  /** The version that the files are of. */
  version: number;
  files: SkillFileBytes[];
}
export const skillVersionShape: Shape<SkillVersion> = {
  name: 'SkillVersion',
  fields: [
    ['skill', () => skillSummaryShape],
    ['version', 'uint'],
    ['files', () => skillFileBytesShape, 'list'],
  ],
};
