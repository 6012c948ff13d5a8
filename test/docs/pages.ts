import fs from 'node:fs';
import path from 'node:path';
import { PACKAGE_ROOT } from '#contracts';

export interface Block {
  /** The file and line, for a failure to name. */
  place: string;
  language: string;
  /** The word after the language, such as `run` in a fence that opens with `sh run`. */
  mark: string;
  code: string;
}

const FENCE = /^( *)```(\w*) *(\w*)\n([^]*?)^\1```$/gm;

export function parsePage(file: string, text: string) {
  const blocks = [...text.matchAll(FENCE)].map((match): Block => {
    const [, indent, language, mark, code] = match;
    const line = text.slice(0, match.index).split('\n').length;
    const flush = code!.replace(new RegExp(`^${indent}`, 'gm'), '');
    return { place: `${file}:${line}`, language: language!, mark: mark!, code: flush };
  });
  const prose = text.replace(FENCE, '');
  const spans = [...prose.matchAll(/`([^`]+)`/g)].map(([, span]) => span!.replace(/\s+/g, ' '));
  const words = prose.replace(/`[^`]+`/g, '');
  const links = [...words.matchAll(/\]\(([^)\s]+)\)|\bsrc="([^"]+)"/g)].map(([, a, b]) => a ?? b!);
  const anchors = [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading!));
  return { file, blocks, spans, links, anchors };
}

/** As GitHub makes them. */
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

const manual = fs
  .readdirSync(path.join(PACKAGE_ROOT, 'docs'), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

/** The README and every page under docs/. A new page is found by itself. */
export const PAGES = ['README.md', ...manual.sort()].map((file) =>
  parsePage(file, fs.readFileSync(path.join(PACKAGE_ROOT, file), 'utf8')),
);

export type Page = (typeof PAGES)[number];

export const blocksIn = (...languages: string[]) =>
  PAGES.flatMap(({ blocks }) => blocks).filter(({ language }) => languages.includes(language));
