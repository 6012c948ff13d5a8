import { Fault } from '#contracts';

import { BEGIN, readCodexPatch } from './codex-format.ts';
import { type FilePatch, PatchLines } from './patch.ts';
import { readUnifiedDiff } from './unified-format.ts';

const FILES_MAX = 200;

/**
 * Reads a unified diff or Codex's format, and names its files from `folder`. It looks at no file,
 * so policy judges the very paths that the tool then changes. Throws `invalid_arguments`.
 */
export function parsePatch(patch: string, folder = ''): FilePatch[] {
  const firstHeader = /^\uFEFF?( *\*\*\* Begin Patch|--- |diff )/m.exec(patch)?.[1];
  const read = firstHeader?.endsWith(BEGIN) ? readCodexPatch : readUnifiedDiff;
  const files = read(new PatchLines(patch));
  if (files.length === 0) {
    const formats = `a unified diff with "---", "+++" and "@@" lines, or start with "${BEGIN}"`;
    throw new Fault('invalid_arguments', `The patch names no file. Give ${formats}.`);
  }
  if (files.length > FILES_MAX) {
    throw new Fault('invalid_arguments', `The patch has over ${FILES_MAX} files. Split it.`);
  }
  const placed = (path: string): string =>
    !folder || path[0] === '/' ? path : `${folder}/${path}`;
  return files.map((file) => ({
    ...file,
    path: placed(file.path),
    source: file.source && placed(file.source),
  }));
}
