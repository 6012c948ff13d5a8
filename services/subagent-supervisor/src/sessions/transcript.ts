import { Fault, isJsonObject, type SessionMessage } from '#contracts';
import { cut } from '#tool-kit';

const ROLES = ['system', 'developer', 'user', 'assistant', 'tool'];
const STORED_CHARACTERS_MAX = 16_000;

export interface Entry {
  role: string;
  content: string;
}

export function toEntry({ role, content }: SessionMessage, index: number): Entry {
  if (!ROLES.includes(role)) {
    throw new Fault('bad_request', `messages[${index}].role must be one of ${ROLES.join(', ')}.`);
  }
  return { role, content: cut(textOf(content), STORED_CHARACTERS_MAX) };
}

/** Chat APIs give text, nothing, or a list of parts of which some are text. */
function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  if (!Array.isArray(content)) return content === null ? '' : JSON.stringify(content);
  return content
    .map((part: unknown) => (isJsonObject(part) ? part.text : part))
    .filter((text) => typeof text === 'string')
    .join('\n');
}
