import { isDeepStrictEqual } from 'node:util';
import { isJsonObject } from '#contracts';
import { parseIfJson } from './arguments/repair.ts';

/** In `for_llm`, comes between an MCP server's text and the JSON of its structured content. */
export const STRUCTURE_HEADING = '\n[structured content]\n';

/** MCP's SDKs put a result that is no object under one of these. */
const WRAPPERS = ['result', 'content'];

/** Whether the parts of a text only spell out the structure, so that either holds the result. */
export function spellsOut(texts: string[], structured: unknown): boolean {
  const whole = texts.join('\n');
  const readings = [whole, parseIfJson(whole), texts.map(parseIfJson)];
  const [only, ...others] = isJsonObject(structured) ? Object.entries(structured) : [];
  const isWrapped = only && others.length === 0 && WRAPPERS.includes(only[0]);
  const values = isWrapped ? [structured, only[1]] : [structured];
  return values.some((value) => readings.some((reading) => isDeepStrictEqual(reading, value)));
}
