import type { Span } from '../span.ts';
import { endOf, matchFrom, textBefore } from '../text.ts';
import { isPlaceholder } from './secret-value.rules.ts';

const MANIFEST_REACH_MAX = 600;
const WEB_KEY_REACH_MAX = 4_096;

const DATA_HEADING = /(?<=(?:^|\n)( {0,16})"?(?:string)?)[dD]ata"?:(?: \{)?(?=\r?\n)/y;
const DATA_ENTRY = /,?\r?\n( {1,32})"?[\w.-]{1,253}"?: (["']?)([^\r\n]*)/y;
const KIND = /kind"?: "?(\w+)/g;
const PRIVATE_MEMBER = /"(?:[dpqk]|d[pq]|qi)": ?"([\w-]{16,4096})"/g;

/** Every value in the `data` of a Kubernetes Secret is a secret, whatever its name. */
export function readKubernetesSecret(text: string, position: number, found: Span[]): number {
  const heading = matchFrom(DATA_HEADING, text, position);
  if (!heading) return position;
  const headingIndent = heading[1] ?? '';
  const values: Span[] = [];
  let end = endOf(heading);
  for (
    let entry = matchFrom(DATA_ENTRY, text, end);
    entry;
    entry = matchFrom(DATA_ENTRY, text, end)
  ) {
    const [, indent = '', quote = '', rest = ''] = entry;
    if (indent.length <= headingIndent.length) break;
    end = endOf(entry);
    const value =
      quote !== '' && rest.includes(quote) ? rest.slice(0, rest.lastIndexOf(quote)) : rest;
    const start = end - rest.length;
    if (!isPlaceholder(value)) values.push({ start, end: start + value.length });
  }
  if (values.length > 0 && kindAround(text, position, end) === 'Secret') {
    for (const value of values) found.push(value);
  }
  return end;
}

/** kubectl prints `kind` straight after `data`; people write it before. */
function kindAround(text: string, start: number, end: number): string | undefined {
  const after = /^[\s},]*"?kind"?: "?(\w+)/.exec(text.slice(end, end + MANIFEST_REACH_MAX));
  if (after) return after[1];
  const before = textBefore(text, start, MANIFEST_REACH_MAX).split('\n---').at(-1) ?? '';
  return [...before.matchAll(KIND)].at(-1)?.[1];
}

/** The private members of a JSON Web Key have names of one or two letters. */
export function readJsonWebKey(text: string, position: number, found: Span[]): number {
  const before = textBefore(text, position, WEB_KEY_REACH_MAX);
  const after = text.slice(position, position + WEB_KEY_REACH_MAX);
  const start =
    position - before.length + Math.max(before.lastIndexOf('{'), before.lastIndexOf('}')) + 1;
  const end = position + (after.includes('}') ? after.indexOf('}') : after.length);
  for (const member of text.slice(start, end).matchAll(PRIVATE_MEMBER)) {
    const valueEnd = start + endOf(member) - 1;
    found.push({ start: valueEnd - (member[1]?.length ?? 0), end: valueEnd });
  }
  return end;
}
