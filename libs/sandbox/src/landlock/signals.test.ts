import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { PACKAGE_ROOT } from '#contracts';
import { eventually } from '#testing';
import { useWorkbench } from '../testing/workbench.ts';
import { LandlockSandbox } from './landlock-sandbox.ts';

const folder = mkdtempSync(join(tmpdir(), 'signals-'));
const routes = join(folder, 'routes');
const readPaths = [folder];

beforeAll(() => {
  const source = join(PACKAGE_ROOT, 'libs/sandbox/src/testing/signal-routes.c');
  execFileSync('cc', ['-o', routes, source]);
});
afterAll(() => rmSync(folder, { recursive: true }));

describe.each([1, 3, 5, undefined])('with Landlock held to version %s', (abiMax) => {
  const sandbox = new LandlockSandbox({ abiMax });
  const bench = useWorkbench(() => sandbox);

  it('lets no signal reach an outside process', async () => {
    const outsider = spawn('sleep', ['300'], { detached: true });
    const ended = once(outsider, 'exit');
    const { exitCode } = await bench.run(`${routes} ${outsider.pid}`, { readPaths });
    outsider.kill('SIGTERM');
    expect(exitCode).toBe(0);
    expect(await ended).toEqual([null, 'SIGTERM']);
  });

  it("lets none reach another workspace's command, or a launcher", async () => {
    const other = bench.run('echo $$ $PPID > pids; until [ -e done ]; do sleep 0.05; done', {
      workspace: { root: bench.sibling, access: 'rw' },
      home: undefined,
    });
    const pids = () => readFileSync(join(bench.sibling, 'pids'), 'utf8');
    await eventually(() => expect(pids()).toContain('\n'));
    const [pid, launcher] = pids().trim().split(' ');
    const script = `${routes} ${pid} >/dev/null; kill ${launcher} || kill $PPID || echo refused`;
    const { out } = await bench.run(script, { readPaths });
    writeFileSync(join(bench.sibling, 'done'), '');
    expect(out).toBe('refused\n');
    expect(await other).toMatchObject({ ending: 'exited', exitCode: 0 });
  });

  it('lets a command signal its own processes', async () => {
    const { out } = await bench.run(routes, { readPaths });
    expect(out).toMatch(/^kill\nwide\ngroup\ntkill\ntgkill\nqueue\ntgqueue\n.*group-owner\n/s);
  });

  it("lets no child's end interrupt the kill of the next", async () => {
    const script =
      'for n in $(seq 40); do sleep 300 & all="$all $!"; done; sleep 0.1; kill -KILL $all';
    expect(await bench.run(script)).toMatchObject({ exitCode: 0 });
  });

  it('keeps traps, timeouts and the errors of kill as they are', async () => {
    const script = `
      trap 'echo trapped' USR1; sh -c 'kill -USR1 $PPID'
      timeout 0.05 sleep 300; echo $?
      setsid sleep 300 & kill -KILL $!; wait $!; echo $?
      kill $! 2>&1 | grep -o 'No such process'`;
    const { out } = await bench.run('', { argv: sandbox.shell(script) });
    expect(out).toBe('trapped\n124\n137\nNo such process\n');
  });
});
