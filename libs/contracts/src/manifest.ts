import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ToolSpec } from './tool-spec.ts';
import { PACKAGE_ROOT } from './version.ts';

/** One file for each pack, written by scripts/generate-manifest.mjs. */
const FOLDER = join(PACKAGE_ROOT, 'libs/contracts/generated');

let tools: ToolSpec[] | undefined;

/** Every built-in tool, by name, whether or not the service that hosts it is running. */
export function builtinTools(): readonly ToolSpec[] {
  tools ??= readdirSync(FOLDER)
    .flatMap((file) => JSON.parse(readFileSync(join(FOLDER, file), 'utf8')) as ToolSpec[])
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  return tools;
}
