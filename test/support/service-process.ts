import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { PACKAGE_ROOT } from '#contracts';

export const CLI = path.join(PACKAGE_ROOT, 'dist/apps/cli/src/main.js');

/** The pipe closes when the test's process dies, however it dies. */
const TETHER = `data:text/javascript,process.stdin.on('end',()=>process.exit(1)).resume().unref()`;

/** Runs `toolplane serve` from the last build. `ready` gives the URL of its HTTP port. */
export function spawnServiceProcess(name: string, env: NodeJS.ProcessEnv) {
  const child = spawn(process.execPath, ['--import', TETHER, CLI, 'serve', name], { env });
  const exited = once(child, 'exit');
  let output = '';
  const ready = new Promise<string>((resolve, reject) => {
    child.stderr.on('data', (text) => (output += text));
    child.stderr.on('data', function look() {
      const url = /"http_url":"([^"]+)"/.exec(output)?.[1];
      if (!url) return;
      child.stderr.off('data', look);
      resolve(url);
    });
    void exited.then(() => reject(new Error(`${name} did not start:\n${output}`)));
  });
  const kill = async (signal: NodeJS.Signals = 'SIGKILL') => {
    child.kill(signal);
    await exited;
  };
  return { child, ready, kill, output: () => output };
}
