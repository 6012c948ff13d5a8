import { parseDocument } from 'yaml';

import { isJsonObject, type JsonObject, messageOf, ok, refuse, type Result } from '#contracts';

const FRONT_MATTER_CHARACTERS_MAX = 32_768;

export interface Markdown {
  /** Absent when the text has no front matter. */
  properties?: JsonObject;
  body: string;
}

export function parseMarkdown(source: string): Result<Markdown> {
  const text = source.replace(/^\uFEFF/, '');
  const opening = /^---[ \t]*(?:\r\n?|\n)/.exec(text);
  if (!opening) return ok({ body: text });
  const rest = text.slice(opening[0].length);
  const closing = /^(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|$)/m.exec(rest);
  if (!closing) return badFrontMatter('has no closing --- line');
  if (closing.index > FRONT_MATTER_CHARACTERS_MAX) {
    return badFrontMatter(`is longer than ${FRONT_MATTER_CHARACTERS_MAX} characters`);
  }
  const properties = parseProperties(rest.slice(0, closing.index).replace(/\r\n?/g, '\n'));
  if (!properties.ok) return properties;
  return ok({ properties: properties.value, body: rest.slice(closing.index + closing[0].length) });
}

const badFrontMatter = (cause: string): Result<never> =>
  refuse('bad_request', `The front matter ${cause}.`);

function parseProperties(yaml: string): Result<JsonObject> {
  const document = parseDocument(yaml, { logLevel: 'silent' });
  const [error] = document.errors;
  if (error) {
    const cause = error.message.split(' at line ')[0];
    const line = (error.linePos?.[0].line ?? 0) + 1;
    return badFrontMatter(`is not valid YAML at line ${line}: ${cause}`);
  }
  try {
    // The round trip refuses an alias that contains itself.
    const value: unknown = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 20 }) ?? {}));
    return isJsonObject(value) ? ok(value) : badFrontMatter('must be lines of "key: value"');
  } catch (cause) {
    return badFrontMatter(`is not valid YAML: ${messageOf(cause).split('\n')[0]}`);
  }
}

/** A property that may be a list, one value, or values with commas between them. */
export function listProperty(value: unknown): string[] {
  const items: unknown[] = typeof value === 'string' ? value.split(',') : [value].flat();
  return items
    .filter((item) => typeof item === 'string' || typeof item === 'number')
    .map((item) => String(item).trim())
    .filter(Boolean);
}
