// `JSON.parse` rounds an integer past 2^53, and `JSON.stringify` refuses a bigint. So such an
// integer passes through them, and through libraries that call them, as a marked string.

let chosenMark: string | undefined;
let marked: RegExp | undefined;

/**
 * Differs in each process, so that no text can pose as an integer. It is chosen at first use, since
 * edge runtimes give no random numbers while a module loads.
 */
const mark = (): string => (chosenMark ??= `integer-${crypto.randomUUID()}:`);

/** The time to convert an integer grows faster than its length. A longer one becomes text. */
const DIGITS_MAX = 4_096;

const LONG_DIGITS = /\d{16}/;
/** An event stream's id, what opens, closes or ends a string, and an integer that stands alone. */
const TOKEN =
  /(?<![^\r\n])id:[^\r\n]*|\\.|["\r\n]|(?<![^\s:,[])(-?[1-9]\d{15,})(?:\.0+)?(?![^\s,\]}])/g;

/** Takes whole lines of JSON, or of an event stream that carries it. */
export function markIntegers(json: string): string {
  if (!LONG_DIGITS.test(json)) return json;
  let isInString = false;
  return json.replace(TOKEN, (token, digits?: string) => {
    if (token.length === 1) isInString = token === '"' && !isInString;
    if (!digits || isInString || Number.isSafeInteger(Number(digits))) return token;
    return digits.length > DIGITS_MAX ? `"${digits}"` : `"${mark()}${digits}"`;
  });
}

export const unmarkIntegers = (json: string): string =>
  json.replace((marked ??= new RegExp(`"${mark()}(-?\\d+)"`, 'g')), '$1');

/** MCP repeats some arguments in headers, so those may be marked too. */
export function unmarkRequest(request?: RequestInit): RequestInit | undefined {
  if (typeof request?.body !== 'string' || !request.body.includes(mark())) return request;
  const headers = new Headers(request.headers);
  for (const [name, value] of new Headers(headers)) headers.set(name, value.replace(mark(), ''));
  return { ...request, headers, body: unmarkIntegers(request.body) };
}

export const isMarked = (value: unknown): value is string =>
  typeof value === 'string' && value.startsWith(mark());

/** A replacer for `JSON.stringify`. */
export const markBigint = (_key: string, value: unknown): unknown =>
  typeof value === 'bigint' ? `${mark()}${value}` : value;

/** A reviver for `JSON.parse`. */
export const reviveBigint = (_key: string, value: unknown): unknown =>
  isMarked(value) ? BigInt(value.slice(mark().length)) : value;
