import { posix } from 'node:path';

import { Pacer } from '#concurrency';

const LINKS_MAX = 500;
const WIKI_LINK = /\[\[([^[\]\n]{1,500})\]\]/;
const MARKDOWN_LINK = /\]\((?:<([^<>\n]{1,500})>|([^()\s]{1,500}))(?: "[^"\n]{0,200}")?\)/;
const ANY_LINK = new RegExp(`${WIKI_LINK.source}|${MARKDOWN_LINK.source}`, 'g');
const ATTACHMENT = /\.(png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|wav|ogg|m4a|mov|webm|canvas)$/i;

/** The notes that a note links to or embeds, as written, without heading, block or label. */
export async function findLinks(markdown: string): Promise<string[]> {
  const pacer = new Pacer();
  const targets = new Map<string, string>();
  for (const [, wiki, bracketed, plain] of (await withoutCode(markdown, pacer)).matchAll(
    ANY_LINK,
  )) {
    const target = wiki ? wikiTarget(wiki) : markdownTarget(bracketed ?? plain ?? '');
    if (target && !ATTACHMENT.test(target) && !targets.has(linkKey(target))) {
      targets.set(linkKey(target), target);
    }
    if (targets.size >= LINKS_MAX) break;
    if (pacer.isDue) await pacer.pace();
  }
  return [...targets.values()];
}

// Inside a table Obsidian writes the bar before a label as \|.
const wikiTarget = (inside: string): string => inside.split(/\\?\||#/)[0]?.trim() ?? '';

function markdownTarget(address: string): string {
  const [path = ''] = address.split('#');
  if (/^[a-z][\w+.-]*:|^\/\//i.test(path) || !/\.md$/i.test(path)) return '';
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

async function withoutCode(markdown: string, pacer: Pacer): Promise<string> {
  let fence: string | undefined;
  const prose: string[] = [];
  for (const [line] of markdown.matchAll(/[^\r\n]+/g)) {
    const mark = /^[\s>]*(`{3,}(?!.*`)|~{3,})/.exec(line.slice(0, 200))?.[1];
    const wasInCode = fence !== undefined;
    if (fence === undefined) fence = mark;
    else if (mark?.startsWith(fence)) fence = undefined;
    if (!wasInCode && fence === undefined && /\]|%%/.test(line)) {
      prose.push(line.replace(/`[^`]*`/g, ''));
    }
    if (pacer.isDue) await pacer.pace();
  }
  return prose.join('\n').replace(/%%[^%]*%%/g, '');
}

/** Links ignore case, Unicode form and the `.md` ending. */
export const linkKey = (target: string): string =>
  target.normalize().toLowerCase().replace(/\.md$/, '');

/** The name under which a link's possible targets are looked up. */
export const linkName = (target: string): string => posix.basename(linkKey(target));

/** Prefers the exact path, then the linking note's own folder, the shortest path, and an alias. */
export function resolveLink<Note extends { path: string; names: string[] }>(
  target: string,
  fromPath: string,
  notes: readonly Note[],
): Note | undefined {
  const key = linkKey(target).replace(/^\//, '');
  const beside = posix.join(posix.dirname(linkKey(fromPath)), key);
  const byLength = notes.toSorted((one, other) => one.path.length - other.path.length);
  return (
    byLength.find(({ path }) => linkKey(path) === key) ??
    byLength.find(({ path }) => linkKey(path) === beside) ??
    byLength.find(({ path }) => linkKey(path).endsWith(`/${key}`)) ??
    byLength.find(({ names }) => names.includes(key))
  );
}
