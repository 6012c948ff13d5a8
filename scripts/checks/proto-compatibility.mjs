import { execFileSync } from 'node:child_process';
import { run } from '../setup/run.mjs';

export async function findBreakingChanges() {
  const releases = ['tag', '--list', 'v[0-9]*', '--merged', 'HEAD', '--sort=-version:refname'];
  const [tag] = execFileSync('git', releases, { encoding: 'utf8' }).split('\n');
  if (tag === '') {
    console.log('There is no release tag to compare with.');
    return [];
  }
  const status = await run('node_modules/.bin/buf', ['breaking', '--against', `.git#tag=${tag}`]);
  return status === 0 ? [] : [`proto/ is not compatible with ${tag}.`];
}
