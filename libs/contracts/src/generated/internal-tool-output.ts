// Generated from proto/toolplane/internal/v1/tool_output.proto.
import type { Shape } from '#wire';
import { type Media, mediaShape } from '#wire';
import { type LogMessage, logMessageShape } from '#wire';

/** What a tool produced, before the gateway scrubs it and cuts it to size. */
export interface OutputMessage {
  forLlm: string;
  /** From `inParts`. The gateway shows these in place of `forLlm`. */
  parts?: OutputPart[];
  forUser?: string;
  silent?: boolean;
  async?: boolean;
  structured?: unknown;
  media?: Media[];
  /** Asks for `media` to be delivered to the caller's chat. */
  deliver?: boolean;
  truncated?: boolean;
  /** Secrets that were blanked before the text was indexed or saved. */
  redactions?: number;
  error?: OutputError;
  /** The tool did not run, because this other instance of its service holds the state it needs. */
  heldBy?: string;
  /** The call has changed which tools its caller has. */
  changedTools?: boolean;
  logs?: LogMessage[];
}
export const outputMessageShape: Shape<OutputMessage> = {
  name: 'OutputMessage',
  fields: [
    ['forLlm', 'string'],
    ['parts', () => outputPartShape, 'list', true],
    ['forUser', 'string', 'optional'],
    ['silent', 'bool', 'optional'],
    ['async', 'bool', 'optional'],
    ['structured', 'json', 'optional', true],
    ['media', () => mediaShape, 'list', true],
    ['deliver', 'bool', 'optional'],
    ['truncated', 'bool', 'optional'],
    ['redactions', 'uint', 'optional'],
    ['error', () => outputErrorShape, 'optional'],
    ['heldBy', 'string', 'optional'],
    ['changedTools', 'bool', 'optional'],
    ['logs', () => logMessageShape, 'list', true],
  ],
};

/** Text that was cut, with the margins in which a secret may begin or end. */
export interface OutputPart {
  before: string;
  text: string;
  after: string;
  /** More may follow `after`, so it may end in the first half of a secret. */
  open?: boolean;
}
export const outputPartShape: Shape<OutputPart> = {
  name: 'OutputPart',
  fields: [
    ['before', 'string'],
    ['text', 'string'],
    ['after', 'string'],
    ['open', 'bool', 'optional'],
  ],
};

export interface OutputError {
  code: string;
  message: string;
  retry_after_ms?: number;
  url?: string;
}
export const outputErrorShape: Shape<OutputError> = {
  name: 'OutputError',
  fields: [
    ['code', 'string'],
    ['message', 'string'],
    ['retry_after_ms', 'number', 'optional'],
    ['url', 'string', 'optional'],
  ],
};
