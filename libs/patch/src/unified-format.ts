import { nameIn, nameInGitHeader, nameInPair, NO_FILE } from './diff-names.ts';
import { type FilePatch, type Hunk, isHunkLine, type PatchLines, UNSIGNED_LINE } from './patch.ts';

const GIT_HEADER = 'diff --git ';
const GIT_FIELD =
  /^(old mode|new mode|new file mode|deleted file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.*)/;
const RANGES = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
const BINARY = /^(GIT binary patch|Binary files .* differ)$/;
const MAIL_START = /^From [0-9a-f]{40}/;
const MAIL_SIGNATURE = '-- ';

/** Text around the diffs is passed over, as the message of `git format-patch` must be. */
export function readUnifiedDiff(lines: PatchLines): FilePatch[] {
  const files: FilePatch[] = [];
  let isAfterHunk = false;
  while (!lines.isDone) {
    const line = lines.peek();
    if (line.startsWith(GIT_HEADER) || isAtNames(lines)) {
      files.push(readFile(lines));
      isAfterHunk = true;
      continue;
    }
    if (BINARY.test(line)) throw lines.fault('a binary file cannot be patched. Use a command');
    if (line === MAIL_SIGNATURE || MAIL_START.test(line) || line.startsWith('commit '))
      isAfterHunk = false;
    if (line.startsWith('@@')) throw lines.fault('this hunk follows no "---" and "+++" lines');
    if (isAfterHunk && /^[+-]/.test(line)) throw lines.fault('this change is outside any hunk');
    lines.take();
  }
  return files;
}

const isAtNames = (lines: PatchLines): boolean =>
  lines.peek().startsWith('--- ') && lines.peek(1).startsWith('+++ ');

function readFile(lines: PatchLines): FilePatch {
  const isGit = lines.peek().startsWith(GIT_HEADER);
  const named = isGit ? nameInGitHeader(lines.take().slice(GIT_HEADER.length)) : undefined;
  const fields = readGitFields(lines);
  const [old, next] = isAtNames(lines)
    ? [lines.take(), lines.take()].map((line) => nameIn(line.slice(4)))
    : [];
  const path =
    fields.get('rename to') ??
    fields.get('copy to') ??
    named ??
    (old && next && nameInPair(old, next));
  if (!path) throw lines.fault('the header above names no file');
  if (BINARY.test(lines.peek()))
    throw lines.fault('a binary file cannot be patched. Use a command');

  const hunks: Hunk[] = [];
  while (lines.peek().startsWith('@@')) hunks.push(readHunk(lines));
  const mode = fields.get('new mode') ?? fields.get('new file mode');
  const file = { path, hunks, isExecutable: mode === undefined ? undefined : mode === '100755' };
  const source = fields.get('rename from') ?? fields.get('copy from');
  if (source) return { ...file, source, action: fields.has('copy from') ? 'copy' : 'move' };
  if (old === NO_FILE || fields.has('new file mode')) return { ...file, action: 'add' };
  if (next === NO_FILE || fields.has('deleted file mode')) {
    return { ...file, action: 'delete', isUnseen: hunks.length === 0 };
  }
  if (hunks.length === 0 && !mode)
    throw lines.fault(`expected a hunk of ${path}, starting with @@`);
  return { ...file, action: 'update' };
}

function readGitFields(lines: PatchLines): Map<string, string> {
  const fields = new Map<string, string>();
  for (;;) {
    const [, name, value = ''] = GIT_FIELD.exec(lines.peek()) ?? [];
    if (!name) return fields;
    if (/mode|^index/.test(name) && /(^| )1[26]0000$/.test(value)) {
      throw lines.fault('a link or a submodule cannot be patched. Use a command');
    }
    fields.set(name, nameIn(value));
    lines.take();
  }
}

/** Models miscount, so the header's counts only settle what the lines themselves leave open. */
function readHunk(lines: PatchLines): Hunk {
  const [, first, oldCount = '1', newCount = '1'] = RANGES.exec(lines.take()) ?? [];
  const hunk: Hunk = { lines: [], headings: [] };
  const left = first ? { old: Number(oldCount), next: Number(newCount) } : { old: 0, next: 0 };
  let length = 0;
  while (!lines.isDone) {
    const line = lines.peek();
    const isCounted = left.old > 0 || left.next > 0;
    const last = hunk.lines.at(-1);
    if (last && line.startsWith('\\')) {
      last.isOpen = true;
      lines.take();
      continue;
    }
    if (
      isAtNames(lines) &&
      (!isCounted || lines.peek(2).startsWith('@@')) &&
      !(left.old === 1 && left.next === 1)
    )
      break;
    if (line === MAIL_SIGNATURE && first && !isCounted) break;
    if (!isHunkLine(line)) {
      if (isCounted && !/^(@@|diff |Index: |```)/.test(line)) throw lines.fault(UNSIGNED_LINE);
      break;
    }
    const taken = lines.takeHunkLine();
    hunk.lines.push(taken);
    if (line === '' && !isCounted) continue;
    length = hunk.lines.length;
    if (taken.sign !== '+') left.old -= 1;
    if (taken.sign !== '-') left.next -= 1;
  }
  hunk.lines.length = length;
  if (length === 0) throw lines.fault('the hunk above has no lines');
  if (!first) return hunk;
  // An empty range names the line before it.
  const start = Math.max(0, Number(first) - (oldCount === '0' ? 0 : 1));
  return { ...hunk, start, isMiscounted: left.old !== 0 || left.next !== 0 };
}
