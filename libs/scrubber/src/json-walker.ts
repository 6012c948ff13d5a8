import { DOCUMENT_TOKEN, DOCUMENT_TYPE } from './named/reference.rules.ts';
import { findFieldSecrets, isSecretNumber } from './named/secret-field.rules.ts';
import { REDACTED, redactSpans } from './span.ts';

interface Scrubbed {
  value: unknown;
  redactions: number;
}

interface TextScrubber {
  text(text: string): { text: string; redactions: number };
  /** Looks for registered values alone. */
  registered(text: string): { text: string; redactions: number };
  keeps(name: string): boolean;
}

/** An array or object that is being walked. */
interface Frame {
  source: object;
  /** The name that the container itself was given. */
  name: string;
  keys: string[] | undefined;
  values: unknown[];
  index: number;
  changed: boolean;
}

const FLAG = /^--[\w-]+$/;
const LONG_HEX = /^(?:0x)?[\da-f]{64,128}$/i;
const SECRET_HOLDER = /secret|pass|pwd|auth(?!or)|session|cred|priv|salt/i;
const IS_DOCUMENT_TYPE = new RegExp(`^${DOCUMENT_TYPE.source}$`);
const JWK_PRIVATE_MEMBER = /^(?:[dpqk]|d[pq]|qi)$/;

/** Keeps its own stack, since input may nest deeper than the call stack allows. */
export function scrubJson(root: unknown, scrubber: TextScrubber): Scrubbed {
  const top = openFrame([root], '');
  const stack = [top];
  const ancestors = new Set<object>();
  let redactions = 0;
  for (let frame = stack.at(-1); frame; frame = stack.at(-1)) {
    if (frame.index === frame.values.length) {
      stack.pop();
      ancestors.delete(frame.source);
      redactions += scrubKeys(frame, scrubber);
      const parent = stack.at(-1);
      if (parent) advance(parent, frame.changed ? rebuild(frame) : frame.source);
      continue;
    }
    const value = frame.values[frame.index];
    if (typeof value === 'object' && value !== null && !ArrayBuffer.isView(value)) {
      if (ancestors.has(value)) throw new TypeError('Cannot scrub a value that contains itself.');
      ancestors.add(value);
      stack.push(openFrame(value, nameOfCurrent(frame)));
      continue;
    }
    const key = frame.keys?.[frame.index] ?? '';
    const name = scrubber.keeps(key) ? key : nameOfCurrent(frame);
    const leaf = scrubLeaf(name, value, scrubber, frame.name);
    redactions += leaf.redactions;
    advance(frame, leaf.value);
  }
  return { value: top.values[0], redactions };
}

function openFrame(source: object, name: string): Frame {
  const keys = Array.isArray(source) ? undefined : Object.keys(source);
  const values: unknown[] = Array.isArray(source) ? [...source] : Object.values(source);
  return { source, name, keys, values, index: 0, changed: false };
}

function advance(frame: Frame, value: unknown): void {
  frame.changed ||= !Object.is(frame.values[frame.index], value);
  frame.values[frame.index++] = value;
}

function rebuild({ keys, values }: Frame): unknown {
  // fromEntries defines properties, so `__proto__` stays an ordinary key.
  return keys ? Object.fromEntries(keys.map((key, index) => [key, values[index]])) : values;
}

/** A value is named by its key, by the flag before it, or by the `name` beside it. */
function nameOfCurrent({ name, keys, values, index }: Frame): string {
  if (!keys) {
    const previous = index > 0 ? values[index - 1] : undefined;
    return isFlag(previous) && !isFlag(values[index]) ? previous : name;
  }
  const key = keys[index] ?? '';
  if (key === 'value' || key === 'Value') {
    const label = values[keys.findIndex((sibling) => /^(?:name|key)$/i.test(sibling))];
    return typeof label === 'string' ? label : name;
  }
  const type = key === 'token' && values[keys.indexOf('type')];
  if (typeof type === 'string' && IS_DOCUMENT_TYPE.test(type)) return DOCUMENT_TOKEN;
  return key.length <= 2 && JWK_PRIVATE_MEMBER.test(key) && keys.includes('kty') ? 'secret' : key;
}

function isFlag(value: unknown): value is string {
  return typeof value === 'string' && FLAG.test(value);
}

function scrubLeaf(name: string, value: unknown, scrubber: TextScrubber, holder: string): Scrubbed {
  if (typeof value === 'number' || typeof value === 'bigint') {
    const isNamed = isSecretNumber(name, value) && !scrubber.keeps(name);
    const isSecret = isNamed || scrubber.registered(String(value)).redactions > 0;
    return isSecret ? { value: REDACTED, redactions: 1 } : { value, redactions: 0 };
  }
  if (typeof value !== 'string') return { value, redactions: 0 };
  if (scrubber.keeps(name) || isDigestField(name, value, scrubber, holder)) {
    const { text, redactions } = scrubber.registered(value);
    return { value: text, redactions };
  }
  const named = findFieldSecrets(name, value);
  const rest = scrubber.text(named.length > 0 ? redactSpans(value, named) : value);
  return { value: rest.text, redactions: named.length + rest.redactions };
}

/** Only its name tells a digest or an id from a key. */
const isDigestField = (
  name: string,
  value: string,
  scrubber: TextScrubber,
  holder: string,
): boolean =>
  LONG_HEX.test(value) &&
  !SECRET_HOLDER.test(`${holder} ${name}`) &&
  scrubber.text(`"${name}": "${value}"`).redactions === 0;

/** Scrubbed keys that would collide are numbered, so that no entry is lost. */
function scrubKeys(frame: Frame, scrubber: TextScrubber): number {
  const { keys = [] } = frame;
  let taken: Set<string> | undefined;
  let collisions = 1;
  let redactions = 0;
  for (const [index, key] of keys.entries()) {
    const scrubbed = scrubber.text(key);
    if (scrubbed.redactions === 0) continue;
    taken ??= new Set(keys);
    let unique = scrubbed.text;
    while (taken.has(unique)) unique = `${scrubbed.text} (${++collisions})`;
    taken.add(unique);
    keys[index] = unique;
    redactions += scrubbed.redactions;
    frame.changed = true;
  }
  return redactions;
}
