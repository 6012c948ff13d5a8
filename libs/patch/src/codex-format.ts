import { type FilePatch, type Hunk, isHunkLine, type PatchLines, UNSIGNED_LINE } from './patch.ts';

export const BEGIN = '*** Begin Patch';
const END = '*** End Patch';
const FILE_HEADER = /^\*\*\* (Add|Update|Delete) File: (.+)/;
const MOVE = '*** Move to: ';

export function readCodexPatch(lines: PatchLines): FilePatch[] {
  const files: FilePatch[] = [];
  let isInside = false;
  while (!lines.isDone) {
    const line = lines.peek().trim();
    if (line === BEGIN || line === END) isInside = line === BEGIN;
    if (isInside && line !== BEGIN && line !== '') files.push(readFile(lines));
    else if (FILE_HEADER.test(line)) throw lines.fault(`this file is outside "${BEGIN}"`);
    else lines.take();
  }
  if (isInside) throw lines.fault(`"${END}" is missing, so the patch may have been cut short`);
  return files;
}

function readFile(lines: PatchLines): FilePatch {
  const [, verb, path] = FILE_HEADER.exec(lines.peek().trim()) ?? [];
  if (!path) {
    throw lines.fault('expected "*** Add File: ", "*** Update File: " or "*** Delete File: "');
  }
  lines.take();
  if (verb === 'Delete') return { action: 'delete', path, hunks: [], isUnseen: true };
  if (verb === 'Add') return { action: 'add', path, hunks: [readNewFile(lines)] };
  const target = lines.peek().startsWith(MOVE) ? lines.take().slice(MOVE.length).trim() : undefined;
  const hunks: Hunk[] = [];
  while (!isAtHeader(lines)) hunks.push(readHunk(lines));
  const changing = hunks.filter((hunk) => hunk.lines.length > 0);
  if (target) return { action: 'move', source: path, path: target, hunks: changing };
  if (changing.length === 0) throw lines.fault(`the update of ${path} has no lines`);
  return { action: 'update', path, hunks: changing };
}

const isAtHeader = (lines: PatchLines): boolean => lines.isDone || lines.peek().startsWith('*** ');

function readNewFile(lines: PatchLines): Hunk {
  const hunk: Hunk = { lines: [], headings: [] };
  let length = 0;
  while (!isAtHeader(lines)) {
    const line = lines.peek();
    if (line !== '' && line[0] !== '+')
      throw lines.fault('each line of a new file must start with +');
    hunk.lines.push({ ...lines.takeHunkLine(), sign: '+' });
    if (line !== '') length = hunk.lines.length;
  }
  hunk.lines.length = length;
  return hunk;
}

function readHunk(lines: PatchLines): Hunk {
  const hunk: Hunk = { lines: [], headings: [] };
  while (lines.peek().startsWith('@@')) {
    const heading = lines
      .take()
      .replace(/^@@( -\d[\d,]* \+\d[\d,]* @@.*)?/, '')
      .trim();
    if (heading) hunk.headings.push(heading);
  }
  let length = 0;
  while (!isAtHeader(lines) && !lines.peek().startsWith('@@')) {
    const line = lines.peek();
    if (!isHunkLine(line)) throw lines.fault(UNSIGNED_LINE);
    hunk.lines.push(lines.takeHunkLine());
    if (line !== '') length = hunk.lines.length;
  }
  // Empty lines at the end only set the next hunk apart.
  hunk.lines.length = length;
  hunk.isAtEnd = lines.peek().trim() === '*** End of File';
  if (hunk.isAtEnd) lines.take();
  return hunk;
}
