import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { run } from '../setup/run.mjs';

export async function findBreakingChanges() {
  const { commit } = JSON.parse(fs.readFileSync('scripts/releases.json', 'utf8')).at(-1);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-release-'));
  const archive = path.join(folder, 'release.tar');
  try {
    execFileSync('git', ['archive', `--output=${archive}`, commit, 'buf.yaml', 'proto']);
    const status = await run('node_modules/.bin/buf', ['breaking', '--against', archive]);
    return status === 0 ? [] : [`proto/ is not compatible with the release ${commit}.`];
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
