import { execFile } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, ok, PACKAGE_ROOT, refuse, type Result } from '#contracts';

const BUILD_TIMEOUT_MS = 120_000;
const LAUNCHER = join(PACKAGE_ROOT, 'dist/bin/toolplane-launcher');
const SOURCE_FOLDER = join(PACKAGE_ROOT, 'libs/sandbox/launcher');
const BUILD_SCRIPT = join(PACKAGE_ROOT, 'libs/sandbox/build.mjs');

export const UNSEALED_GAP =
  'Without the launcher, nothing but its deny lists keeps a credentialed CLI from running code.';

const changedAtMs = (path: string): number | undefined =>
  statSync(path, { throwIfNoEntry: false })?.mtimeMs;

function isCurrent(): boolean {
  const builtAtMs = changedAtMs(LAUNCHER);
  if (builtAtMs === undefined) return false;
  if (changedAtMs(SOURCE_FOLDER) === undefined) return true;
  const sources = readdirSync(SOURCE_FOLDER).map((name) => join(SOURCE_FOLDER, name));
  return sources.every((source) => (changedAtMs(source) ?? 0) <= builtAtMs);
}

/** Returns what the build had to say. */
async function build(): Promise<string> {
  try {
    const options = { timeout: BUILD_TIMEOUT_MS };
    const { stderr } = await promisify(execFile)(process.execPath, [BUILD_SCRIPT], options);
    return stderr.trim();
  } catch (error) {
    return `The sandbox launcher is missing, and building it failed: ${messageOf(error)}`;
  }
}

async function locate(): Promise<Result<string>> {
  if (process.platform !== 'linux') {
    return refuse('unavailable', `Landlock needs Linux, and this is ${process.platform}.`);
  }
  if (isCurrent()) return ok(LAUNCHER);
  const obstacle = await build();
  return changedAtMs(LAUNCHER) === undefined ? refuse('unavailable', obstacle) : ok(LAUNCHER);
}

let located: Promise<Result<string>> | undefined;

/** The launcher's path. It is built on first use where the installation did not build it. */
export function findLauncher(): Promise<Result<string>> {
  located ??= locate();
  return located;
}
