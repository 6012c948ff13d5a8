// Generated from proto/toolplane/internal/v1/volume.proto.
import { operation, type Shape } from '#wire';
import { type Done, doneShape } from './internal-policy.ts';

export interface WorkspaceOwner {
  tenant: string;
  agent_id: string;
  user_id: string;
}
export const workspaceOwnerShape: Shape<WorkspaceOwner> = {
  name: 'WorkspaceOwner',
  fields: [
    ['tenant', 'string'],
    ['agent_id', 'string'],
    ['user_id', 'string'],
  ],
};

export interface WorkspacePath {
  owner: WorkspaceOwner;
  /** As an agent wrote it. */
  path: string;
}
export const workspacePathShape: Shape<WorkspacePath> = {
  name: 'WorkspacePath',
  fields: [
    ['owner', () => workspaceOwnerShape],
    ['path', 'string'],
  ],
};

export interface ResolvedPath {
  path: string;
}
export const resolvedPathShape: Shape<ResolvedPath> = {
  name: 'ResolvedPath',
  fields: [
    ['path', 'string'],
  ],
};

export interface FoundFile {
  /** False for a path that is refused, too. */
  is_file: boolean;
}
export const foundFileShape: Shape<FoundFile> = {
  name: 'FoundFile',
  fields: [
    ['is_file', 'bool'],
  ],
};

export interface FileCopyRequest {
  owner: WorkspaceOwner;
  path: string;
  /** The workspace that is to read the copy. */
  reader: WorkspaceOwner;
  /** A reader that does not see the file gets one of its own, under this folder. */
  folder: string;
  /** The whole team may read it. */
  is_attachment: boolean;
  bytes_max?: number;
}
export const fileCopyRequestShape: Shape<FileCopyRequest> = {
  name: 'FileCopyRequest',
  fields: [
    ['owner', () => workspaceOwnerShape],
    ['path', 'string'],
    ['reader', () => workspaceOwnerShape],
    ['folder', 'string'],
    ['is_attachment', 'bool'],
    ['bytes_max', 'number', 'optional'],
  ],
};

export interface FileCopy {
  /** By which the reader finds it. */
  path: string;
  size: number;
}
export const fileCopyShape: Shape<FileCopy> = {
  name: 'FileCopy',
  fields: [
    ['path', 'string'],
    ['size', 'number'],
  ],
};

export interface ChecklistText {
  text: string;
  /** False when a subagent's command has changed the file, and the text is that from before. */
  is_as_file: boolean;
}
export const checklistTextShape: Shape<ChecklistText> = {
  name: 'ChecklistText',
  fields: [
    ['text', 'string'],
    ['is_as_file', 'bool'],
  ],
};

export interface ChecklistWrite {
  owner: WorkspaceOwner;
  text: string;
}
export const checklistWriteShape: Shape<ChecklistWrite> = {
  name: 'ChecklistWrite',
  fields: [
    ['owner', () => workspaceOwnerShape],
    ['text', 'string'],
  ],
};

export const Volume = {
  /** Where a path leads once links are resolved. */
  resolve: operation({
    subject: 'toolplane.internal.v1.volume.resolve',
    summary: "Where a path leads once links are resolved.",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {"callers":["subagent-supervisor"]},
    request: workspacePathShape,
    reply: resolvedPathShape,
    routes: [],
  }),
  findFile: operation({
    subject: 'toolplane.internal.v1.volume.find_file',
    summary: "",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {"callers":["subagent-supervisor"]},
    request: workspacePathShape,
    reply: foundFileShape,
    routes: [],
  }),
  /** Copies a file as it is now, to where no agent can change it. */
  copy: operation({
    subject: 'toolplane.internal.v1.volume.copy',
    summary: "Copies a file as it is now, to where no agent can change it.",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {"callers":["subagent-supervisor"]},
    request: fileCopyRequestShape,
    reply: fileCopyShape,
    routes: [],
  }),
  readChecklist: operation({
    subject: 'toolplane.internal.v1.volume.read_checklist',
    summary: "",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {"callers":["subagent-supervisor"]},
    request: workspaceOwnerShape,
    reply: checklistTextShape,
    routes: [],
  }),
  saveChecklist: operation({
    subject: 'toolplane.internal.v1.volume.save_checklist',
    summary: "",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {"callers":["subagent-supervisor"]},
    request: checklistWriteShape,
    reply: doneShape,
    routes: [],
  }),
};
