// Generated from proto/toolplane/v1/context.proto.
import { operation, type Shape } from '../shape.ts';
import { type CallContext, callContextShape } from './public-tools.ts';

export interface ContextRequest {
  context: CallContext;
}
export const contextRequestShape: Shape<ContextRequest> = {
  name: 'ContextRequest',
  fields: [
    ['context', () => callContextShape],
  ],
};

export interface PromptFile {
  /** Such as SOUL.md. */
  name: string;
  content: string;
  /** Who shares it: user, agent or team. */
  scope: string;
  /** Whether the content was cut to fit the reply. read_file has all of it. */
  truncated: boolean;
}
export const promptFileShape: Shape<PromptFile> = {
  name: 'PromptFile',
  fields: [
    ['name', 'string'],
    ['content', 'string'],
    ['scope', 'string'],
    ['truncated', 'bool'],
  ],
};

export interface PromptFiles {
  files: PromptFile[];
}
export const promptFilesShape: Shape<PromptFiles> = {
  name: 'PromptFiles',
  fields: [
    ['files', () => promptFileShape, 'list'],
  ],
};

export const Context = {
  /** The files for an agent's prompt, as this user's agent has them. */
  get: operation({
    subject: 'toolplane.v1.context.get',
    summary: "The files for an agent's prompt, as this user's agent has them.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: contextRequestShape,
    reply: promptFilesShape,
    routes: [
      {"id":"context_get","summary":"The files for an agent's prompt, as this user's agent has them.","method":"POST","path":"/v1/context/get","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
};
