import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const COPIED = [
  'scripts',
  'package.json',
  'tsconfig.json',
  'tsconfig.base.json',
  'nx.json',
  'buf.yaml',
  '.gitignore',
  '.dependency-cruiser.mjs',
];

/** A small repository with our scripts and settings, and with projects of the test's own. */
export function makeRepository(files: Record<string, string>) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-test-')));
  const at = (file: string) => path.join(root, file);
  const write = (file: string, text: string) => {
    fs.mkdirSync(path.dirname(at(file)), { recursive: true });
    fs.writeFileSync(at(file), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  };
  const filter = (file: string) => !file.startsWith('scripts/generate-');
  for (const name of COPIED) fs.cpSync(name, at(name), { recursive: true, filter });
  fs.symlinkSync(path.resolve('node_modules'), at('node_modules'));
  write('package-lock.json', '{ "lockfileVersion": 3, "packages": {} }');
  for (const [file, text] of Object.entries(files)) write(file, text);

  function run(program: string, args: string[], extraEnv: NodeJS.ProcessEnv = {}) {
    const env = { PATH: process.env.PATH, HOME: root, ...extraEnv };
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd: root,
      env,
      encoding: 'utf8',
    });
    return { status, stdout, output: stdout + stderr };
  }
  return {
    at,
    write,
    run,
    node: (args: string[], env?: NodeJS.ProcessEnv) => run(process.execPath, args, env),
    remove: () => fs.rmSync(root, { recursive: true }),
  };
}

export type Repository = ReturnType<typeof makeRepository>;
