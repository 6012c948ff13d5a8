import { headOf, isJsonObject } from '#contracts';

const CHARACTERS_MAX = 300;
const TELLING = ['command', 'path', 'url', 'query', 'pattern', 'action', 'code'];

export function briefly(text: string): string {
  const head = headOf(text, CHARACTERS_MAX);
  return head === text ? text : `${head}…`;
}

/** The argument that says most about a call. They must be scrubbed already, since it is cut. */
export function gistOf(args: unknown): string {
  if (!isJsonObject(args)) return '';
  const candidates = [...TELLING.map((name) => args[name]), ...Object.values(args)];
  return briefly(candidates.find((value) => typeof value === 'string') ?? '');
}
