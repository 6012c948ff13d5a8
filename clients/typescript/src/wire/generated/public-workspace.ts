// Generated from proto/toolplane/v1/workspace.proto.
import { operation, type Shape } from '../shape.ts';
import { type CallContext, callContextShape } from './public-tools.ts';

export interface ChangedFile {
  /** Relative to the workspace. A folder's ends with a slash. */
  path: string;
  /** added, modified or deleted. */
  change: string;
}
export const changedFileShape: Shape<ChangedFile> = {
  name: 'ChangedFile',
  fields: [
    ['path', 'string'],
    ['change', 'string'],
  ],
};

export interface FileChanges {
  /** The first ones, by path. */
  files: ChangedFile[];
  count: number;
}
export const fileChangesShape: Shape<FileChanges> = {
  name: 'FileChanges',
  fields: [
    ['files', () => changedFileShape, 'list'],
    ['count', 'uint'],
  ],
};

export interface CheckpointsRequest {
  context: CallContext;
  page_token: string;
}
export const checkpointsRequestShape: Shape<CheckpointsRequest> = {
  name: 'CheckpointsRequest',
  fields: [
    ['context', () => callContextShape],
    ['page_token', 'string'],
  ],
};

export interface WorkspaceCheckpoint {
  /** The call that it was taken before. An upload has an id of its own. */
  call_id: string;
  tool: string;
  taken_at: string;
  expires_at: string;
  /** What the call changed. Missing until it has ended. */
  changes?: FileChanges;
}
export const workspaceCheckpointShape: Shape<WorkspaceCheckpoint> = {
  name: 'WorkspaceCheckpoint',
  fields: [
    ['call_id', 'string'],
    ['tool', 'string'],
    ['taken_at', 'string'],
    ['expires_at', 'string'],
    ['changes', () => fileChangesShape, 'optional'],
  ],
};

export interface CheckpointPage {
  items: WorkspaceCheckpoint[];
  next_page_token: string;
}
export const checkpointPageShape: Shape<CheckpointPage> = {
  name: 'CheckpointPage',
  fields: [
    ['items', () => workspaceCheckpointShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface RestoreRequest {
  context: CallContext;
  before_call_id: string;
  /** Says what would change. Changes and records nothing. */
  dry_run: boolean;
  /** The restore's own id, as for any call: sending it again gives the first outcome. */
  call_id: string;
  /** A dry run's plan. The restore fails with conflict if it would now change anything else. */
  if_plan?: string;
}
export const restoreRequestShape: Shape<RestoreRequest> = {
  name: 'RestoreRequest',
  fields: [
    ['context', () => callContextShape],
    ['before_call_id', 'string'],
    ['dry_run', 'bool'],
    ['call_id', 'string'],
    ['if_plan', 'string', 'optional'],
  ],
};

export interface UncoveredPath {
  path: string;
  reason: string;
}
export const uncoveredPathShape: Shape<UncoveredPath> = {
  name: 'UncoveredPath',
  fields: [
    ['path', 'string'],
    ['reason', 'string'],
  ],
};

export interface Restoration {
  /** Restoring to before this call undoes the restore. Empty for a dry run. */
  call_id: string;
  /** finished, or running if it takes over a minute: then send it again with its call_id. */
  state: string;
  /** All of this in words, with what no checkpoint ever covers. */
  summary: string;
  changes: FileChanges;
  /** The first of the paths that were left as they are. */
  not_covered: UncoveredPath[];
  not_covered_count: number;
  /** Of a dry run: stands for exactly these changes, in if_plan. */
  plan?: string;
}
export const restorationShape: Shape<Restoration> = {
  name: 'Restoration',
  fields: [
    ['call_id', 'string'],
    ['state', 'string'],
    ['summary', 'string'],
    ['changes', () => fileChangesShape],
    ['not_covered', () => uncoveredPathShape, 'list'],
    ['not_covered_count', 'uint'],
    ['plan', 'string', 'optional'],
  ],
};

export const Workspace = {
  /** The states that a workspace's files can be put back to, newest first. */
  checkpoints: operation({
    subject: 'toolplane.v1.workspace.checkpoints',
    summary: "The states that a workspace's files can be put back to, newest first.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: checkpointsRequestShape,
    reply: checkpointPageShape,
    routes: [
      {"id":"workspace_checkpoints","summary":"The states that a workspace's files can be put back to, newest first.","method":"POST","path":"/v1/workspace/checkpoints","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
  /** Puts a workspace's files back as they were before a call: all of them, or none. */
  restore: operation({
    subject: 'toolplane.v1.workspace.restore',
    summary: "Puts a workspace's files back as they were before a call: all of them, or none.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: restoreRequestShape,
    reply: restorationShape,
    routes: [
      {"id":"workspace_restore","summary":"Puts a workspace's files back as they were before a call: all of them, or none.","method":"POST","path":"/v1/workspace/restore","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
};
