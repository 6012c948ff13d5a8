import { stringifyJson } from '#wire';

const texts = new WeakMap<object, string>();

/** For a value that is written twice, as a result is: to the journal, and to its caller. */
export function stringifyAndKeep(value: object): string {
  const text = stringifyKept(value);
  // A later change would not reach the text.
  texts.set(Object.freeze(value), text);
  return text;
}

/** `stringifyJson`, at no cost for a value whose text was kept. */
export const stringifyKept = (value: unknown): string =>
  texts.get(value as object) ?? stringifyJson(value);
