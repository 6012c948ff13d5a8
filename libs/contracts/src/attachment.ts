import { isJsonObject, type JsonObject } from '#wire';

/**
 * A part of an MCP result that is not text. It keeps its place in `for_llm` as one line, which a
 * model can read and from which the MCP endpoint builds the part again.
 */
export interface Attachment extends JsonObject {
  type: string;
  /** Where its content was saved. A link has none. */
  path?: string;
}

const OPENING = '[attachment ';

/** Closes the text of a resource, which follows its attachment line. */
export const attachmentEnd = (path: string): string => `[end of ${path}]`;

export const attachmentLine = (attachment: Attachment): string =>
  `${OPENING}${JSON.stringify(attachment)}]`;

export function parseAttachmentLine(line: string): Attachment | undefined {
  if (!line.startsWith(OPENING) || !line.endsWith(']')) return undefined;
  try {
    const value: unknown = JSON.parse(line.slice(OPENING.length, -1));
    if (!isJsonObject(value) || typeof value.type !== 'string') return undefined;
    const { type, path, ...rest } = value;
    return { ...rest, type, ...(typeof path === 'string' && { path }) };
  } catch {
    return undefined;
  }
}
