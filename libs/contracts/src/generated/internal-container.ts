// Generated from proto/toolplane/internal/v1/container.proto.
import type { Shape } from '../shape.ts';

export interface ContainerFileRequest {
  caller: Record<string, unknown>;
  /** The configuration that judged the call. */
  revision: number;
  /** read, append, enter (a folder), stage (add to a draft), publish (add, then rename) or discard. */
  action: string;
  /** Relative to the workspace, with links resolved. */
  path: string;
  /** For read, in bytes. */
  position: number;
  length: number;
  /** Base64. */
  data: string;
  /** The name of the draft, which lies beside the file. */
  draft: string;
}
export const containerFileRequestShape: Shape<ContainerFileRequest> = {
  name: 'ContainerFileRequest',
  fields: [
    ['caller', 'object'],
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

export const Container = {
  /** Does one thing to one file, as a process in the agent's container. */
  accessFile: {
    subject: 'toolplane.internal.v1.container.access_file',
    summary: "Does one thing to one file, as a process in the agent's container.",
    request: containerFileRequestShape,
    reply: containerFileReplyShape,
  },
};
