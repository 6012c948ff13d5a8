// Builds the launcher. Where that is impossible it says why and succeeds all the same: the other
// backends do not need it, and the service reports the missing sandbox when it starts.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const sourceFolder = fileURLToPath(new URL('launcher', import.meta.url));
const target = fileURLToPath(new URL('../../dist/bin/toolplane-launcher', import.meta.url));
const compiler = process.env.CC ?? 'cc';
const FLAGS = [
  '-std=gnu11',
  '-D_GNU_SOURCE',
  '-O2',
  '-pthread',
  '-Wall',
  '-Wextra',
  '-fstack-protector-strong',
];

function compile(output, linkFlags) {
  const sources = readdirSync(sourceFolder).filter((name) => name.endsWith('.c'));
  const words = [...FLAGS, ...linkFlags, '-o', output, ...sources];
  return spawnSync(compiler, words, { cwd: sourceFolder, encoding: 'utf8' });
}

/** Returns what stood in the way, if anything did. */
function build() {
  if (process.platform !== 'linux') return `Landlock needs Linux, and this is ${process.platform}`;
  try {
    mkdirSync(dirname(target), { recursive: true });
    accessSync(dirname(target), constants.W_OK);
  } catch {
    const script = fileURLToPath(import.meta.url);
    return `${dirname(target)} cannot be written. As the installation's owner, run: node ${script}`;
  }
  const draft = join(dirname(target), `.launcher-${process.pid}`);
  // A static program starts sooner, but not every system has a static C library.
  let compiled = compile(draft, ['-static']);
  if (compiled.status !== 0) compiled = compile(draft, []);
  if (compiled.error) return `there is no C compiler (${compiler})`;
  if (compiled.status !== 0) return `${compiler} failed: ${compiled.stderr.trim()}`;
  process.stderr.write(compiled.stderr);
  renameSync(draft, target);
  return undefined;
}

const obstacle = build();
if (obstacle) console.warn(`The sandbox launcher was not built: ${obstacle}.`);
