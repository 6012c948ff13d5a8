export { applyHunks } from './apply-hunks.ts';
export { parsePatch } from './parse-patch.ts';
export { type FilePatch, pathsOf, textOf } from './patch.ts';
