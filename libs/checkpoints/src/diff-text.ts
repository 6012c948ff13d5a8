import { decodeFile } from '#charset';
import { Pacer } from '#concurrency';
import type { CallDiff } from '#contracts';
import { type Scrubber, scrubLongText } from '#scrubber';

import { type Entry, isFolder, reasonOf, wordsFor } from './entry.ts';
import { shownPath } from './io.ts';
import type { Objects } from './objects.ts';
import type { Difference } from './trees.ts';

const FILES_MAX = 200;
const FILE_BYTES_MAX = 1024 ** 2;
const CHARACTERS_MAX = 1024 ** 2;
/** Bounds the time that comparing takes. Past it, a file is shown as replaced whole. */
const EDITED_LINES_MAX = 1_000;

type Side = { text: string } | { problem: string };

/** A file is scrubbed whole, since a hunk may hold only the middle of a secret. */
async function sideOf(
  objects: Objects,
  entry: Entry | undefined,
  scrubber: Scrubber,
): Promise<Side> {
  if (!entry || isFolder(entry)) return { text: '' };
  const reason = reasonOf(entry);
  if (reason) return { problem: wordsFor(reason) };
  const bytes = await objects.get(entry.id);
  if (bytes.length > FILE_BYTES_MAX) return { problem: 'it is too large' };
  const text = await decodeFile(bytes);
  return text === undefined ? { problem: 'it is binary' } : scrubLongText(text, scrubber);
}

function modeLines({ from, to }: Difference): string[] {
  const [old, fresh] = [from, to].map((entry) => (reasonOf(entry) ? '' : entry?.mode.toString(8)));
  if (old === '' || fresh === '' || old === fresh) return [];
  if (old && fresh) return [`old mode ${old}`, `new mode ${fresh}`];
  return [old ? `deleted file mode ${old}` : `new file mode ${fresh}`];
}

async function hunkLines(old: string, fresh: string): Promise<string[]> {
  const { structuredPatch } = await import('diff');
  const patch = structuredPatch('', '', old, fresh, '', '', {
    context: 3,
    maxEditLength: EDITED_LINES_MAX,
  });
  const linesOf = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);
  const [removed, added] = patch ? [[], []] : [linesOf(old), linesOf(fresh)];
  const whole = {
    oldStart: 1,
    oldLines: removed.length,
    newStart: 1,
    newLines: added.length,
    lines: [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)],
  };
  const range = (start: number, count: number): string =>
    `${count === 0 ? start - 1 : start},${count}`;
  return (patch?.hunks ?? [whole]).flatMap(({ oldStart, oldLines, newStart, newLines, lines }) =>
    [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`].concat(lines),
  );
}

export async function diffText(
  objects: Objects,
  all: Difference[],
  scrubber: Scrubber,
): Promise<CallDiff> {
  const files = all.filter(({ from, to }) => !isFolder(to ?? from));
  const pacer = new Pacer();
  let diff = '';
  let truncated = files.length > FILES_MAX;
  for (const file of files.slice(0, FILES_MAX)) {
    const path = scrubber.text(shownPath(file.path)).text;
    const [a, b] = [`a/${path}`, `b/${path}`].map((name) =>
      /[\p{Cc}"\\]/u.test(name) ? JSON.stringify(name) : name,
    );
    const [old, fresh] = [
      await sideOf(objects, file.from, scrubber),
      await sideOf(objects, file.to, scrubber),
    ];
    let lines = [`diff --git ${a} ${b}`, ...modeLines(file)];
    if ('problem' in old) lines.push(`Not shown: ${old.problem}.`);
    else if ('problem' in fresh) lines.push(`Not shown: ${fresh.problem}.`);
    else if (old.text !== fresh.text) {
      const names = [`--- ${file.from ? a : '/dev/null'}`, `+++ ${file.to ? b : '/dev/null'}`];
      lines = lines.concat(names, await hunkLines(old.text, fresh.text));
    } else if (file.from && file.to && file.from.id !== file.to.id) {
      lines.push('Not shown: only a secret or the encoding has changed.');
    }
    const text = `${lines.join('\n')}\n`;
    if (diff.length + text.length > CHARACTERS_MAX) truncated = true;
    else diff += text;
    await pacer.pace();
  }
  return { diff, truncated };
}
