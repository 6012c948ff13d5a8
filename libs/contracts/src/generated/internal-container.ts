// Generated from proto/toolplane/internal/v1/container.proto.
import { operation, type Shape } from '#wire';
import { type Caller, callerShape } from './internal-hosts.ts';

export interface ContainerFileRequest {
  caller: Caller;
  /** The configuration that judged the call. */
  revision: number;
  /** read, enter (a folder), stage (add to a draft), or publish, extend (append) or discard a draft. permit gives a draft the mode in `length`, which place then keeps. remove deletes a file. */
  action: string;
  /** Relative to the workspace, with links resolved. */
  path: string;
  /** In bytes: what to read, or the length of a whole draft. */
  position: number;
  length: number;
  /** Base64. */
  data: string;
  /** The draft's path from the file's folder. */
  draft: string;
}
export const containerFileRequestShape: Shape<ContainerFileRequest> = {
  name: 'ContainerFileRequest',
  fields: [
    ['caller', () => callerShape],
    ['revision', 'uint'],
    ['action', 'string'],
    ['path', 'string'],
    ['position', 'number'],
    ['length', 'uint'],
    ['data', 'string'],
    ['draft', 'string'],
  ],
};

export interface ContainerFileReply {
  /** Base64. */
  data: string;
}
export const containerFileReplyShape: Shape<ContainerFileReply> = {
  name: 'ContainerFileReply',
  fields: [
    ['data', 'string'],
  ],
};

export interface WriterRequest {
  /** From the mark that the command left on the volume. */
  command_id: string;
  /** Relative to the workspace, with links resolved. */
  path: string;
}
export const writerRequestShape: Shape<WriterRequest> = {
  name: 'WriterRequest',
  fields: [
    ['command_id', 'string'],
    ['path', 'string'],
  ],
};

export interface WriterReply {
  /** It has the file open for writing. */
  writes: boolean;
  /** It writes at a position of its own, and not always at the file's end. */
  overwrites: boolean;
}
export const writerReplyShape: Shape<WriterReply> = {
  name: 'WriterReply',
  fields: [
    ['writes', 'bool'],
    ['overwrites', 'bool'],
  ],
};

export const Container = {
  /** Does one thing to one file, as a process in the agent's container. */
  accessFile: operation({
    subject: 'toolplane.internal.v1.container.access_file',
    summary: "Does one thing to one file, as a process in the agent's container.",
    owner: "secure-cli-exec",
    reach: 'internal',
    nats: {},
    request: containerFileRequestShape,
    reply: containerFileReplyShape,
    routes: [],
  }),
  /** Says how a running command has a file open. It is sent to the replica that runs the command. */
  findWriter: operation({
    subject: 'toolplane.internal.v1.container.find_writer',
    summary: "Says how a running command has a file open. It is sent to the replica that runs the command.",
    owner: "secure-cli-exec",
    reach: 'internal',
    nats: {"address":["replica"]},
    request: writerRequestShape,
    reply: writerReplyShape,
    routes: [],
  }),
};
