import { posix } from 'node:path';

import { Fault, headOf } from '#contracts';
import { normalisePath } from '#workspace';

import { listProperty, parseMarkdown } from '../markdown/front-matter.ts';
import { linkKey, linkName } from '../markdown/wiki-links.ts';
import type { Draft } from '../store/draft.ts';
import { dayOfDocument } from '../text/dates.ts';

export const NOTE_TYPES = ['context', 'memory', 'note', 'skill', 'episodic'];
const NAME_LENGTH_MAX = 200;
const NAMES_MAX = 50;
const HEADING_LENGTH_MAX = 2000;

export interface Note {
  path: string;
  content: string;
  /** Left out, both come from the front matter. */
  title?: string;
  type?: string;
}

export function notePath(path: string): string {
  const normal = normalisePath(path.normalize());
  if (/^(\/|\.\.?(\/|$))/.test(normal)) {
    throw new Fault('bad_request', `"${path}" must be a relative path, such as notes/plan.md.`);
  }
  return normal;
}

/** As in Obsidian, a note with bad front matter is still a note: all of it counts as text. */
export function draftOfNote(note: Note): { draft: Draft; warning?: string } {
  const { content } = note;
  const path = notePath(note.path);
  if (note.type && !NOTE_TYPES.includes(note.type)) {
    throw new Fault('bad_request', `The type of ${path} must be one of ${NOTE_TYPES.join(', ')}.`);
  }
  const parsed = parseMarkdown(content);
  const { properties = {}, body } = parsed.ok ? parsed.value : { body: content };
  const stated = typeof properties.title === 'string' ? properties.title : '';
  const title = note.title || stated || posix.basename(path).replace(/\.md$/i, '');
  const aliases = listProperty(properties.aliases ?? properties.alias).slice(0, NAMES_MAX);
  const tags = listProperty(properties.tags ?? properties.tag).map((tag) => tag.replace(/^#/, ''));
  const values = Object.values(properties).flatMap(listProperty);
  const blankedFrontMatter = content.slice(0, content.length - body.length).replace(/[^\n]/g, '');

  const draft: Draft = {
    path,
    kind: note.type || NOTE_TYPES.find((type) => type === properties.type) || 'note',
    title,
    content,
    searchable: blankedFrontMatter + (body.trim() ? body : title),
    heading: headOf([title, path.replace(/\.md$/i, ''), ...values].join('\n'), HEADING_LENGTH_MAX),
    details: { tags: tags.slice(0, NAMES_MAX) },
    names: [linkName(path), ...[title, ...aliases].map(linkKey)].map((name) =>
      headOf(name, NAME_LENGTH_MAX),
    ),
    day: dayOfDocument(path, listProperty(properties.date ?? properties.created).join()),
  };
  return { draft, ...(!parsed.ok && { warning: parsed.error.message }) };
}
