import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { eventually, namedSleep } from '#testing';
import { type Workbench } from './workbench.ts';

/** How every backend runs a command. */
export function itRunsCommands(bench: Workbench) {
  it('returns both streams and the exit code', async () => {
    const outcome = await bench.run('echo out > /dev/stdout; echo err > /dev/stderr; exit 3');
    expect(outcome).toMatchObject({ ending: 'exited', exitCode: 3, out: 'out\n', errors: 'err\n' });
  });

  it('passes arguments as data', async () => {
    const words = ['$(touch x)', "a 'b'\n", '*', '', '--'];
    const { out } = await bench.run('', { argv: ['printf', '%s|', ...words] });
    expect(out).toBe(`${words.join('|')}|`);
  });

  it('gives 127 for a missing program and 128 + n for a signal', async () => {
    expect((await bench.run('', { argv: ['no-such-program'] })).exitCode).toBe(127);
    expect((await bench.run('kill -9 $$')).exitCode).toBe(137);
  });

  it('starts in the working directory and writes to the workspace', async () => {
    mkdirSync(join(bench.workspace, 'a b'));
    await bench.run('echo hi > made && chmod +x made && touch made', { workingDirectory: 'a b' });
    expect(readFileSync(join(bench.workspace, 'a b/made'), 'utf8')).toBe('hi\n');
  });

  it('has a writable home and temporary folder, and no input to wait for', async () => {
    const { out } = await bench.run('touch "$HOME/a" "$TMPDIR/b" && cat && echo done');
    expect(out).toBe('done\n');
  });

  it("passes its own variables and none of the service's", async () => {
    const { out } = await bench.run('env', { environment: { GIVEN: 'a=b c' } });
    expect(process.env.JEST_WORKER_ID).toBeDefined();
    expect(out).toContain('GIVEN=a=b c\n');
    expect(out).not.toContain('JEST_WORKER_ID');
  });

  it('keeps the head and the tail of a flood', async () => {
    const { stdout } = await bench.run('seq 1 200000', { outputBytesMax: 20 });
    expect(stdout).toEqual({
      head: '1\n2\n3\n4\n5\n',
      omittedBytes: 1_288_875,
      tail: '99\n200000\n',
    });
  });

  it('hands over secret files, and removes them', async () => {
    const script =
      'echo "$KEY"; stat -c %a "$KEY"; cat "$KEY"; mkdir -p $TMPDIR/a/b; chmod 0 $TMPDIR/a';
    const { out } = await bench.run(script, {
      secretFiles: { KEY: '-n a\\n\nb\n' },
      isolated: true,
    });
    const [path, ...rest] = out.split('\n');
    expect(rest).toEqual(['600', '-n a\\n', 'b', '']);
    expect(existsSync(join(path!, '..'))).toBe(false);
  });
}

/** How every backend ends one, with the processes that tried to get away. */
export function itEndsCommands(bench: Workbench) {
  const scatter = (sleep: string) => `(setsid env -i ${sleep} &); (trap '' TERM; ${sleep}) &`;

  it('ends everything on cancel, and keeps the output', async () => {
    const sleep = namedSleep();
    const cancel = new AbortController();
    const script = `echo begun; ${scatter(sleep.command)} ${sleep.command}`;
    const running = bench.run(script, { signal: cancel.signal });
    await eventually(() => expect(sleep.count()).toBe(3));
    cancel.abort();
    expect(await running).toMatchObject({ ending: 'cancelled', out: 'begun\n' });
    expect(sleep.count()).toBe(0);
  });

  it('ends everything on timeout', async () => {
    const sleep = namedSleep();
    const outcome = await bench.run(`${scatter(sleep.command)} wait`, { timeoutMs: 500 });
    expect(outcome.ending).toBe('timeout');
    expect(sleep.count()).toBe(0);
  });

  it('ends what a finished command left in the background', async () => {
    const sleep = namedSleep();
    const outcome = await bench.run(`${scatter(sleep.command)} echo left`);
    expect(outcome).toMatchObject({
      ending: 'exited',
      exitCode: 0,
      out: 'left\n',
      leftChildren: true,
    });
    expect(sleep.count()).toBe(0);
  });

  it('leaves alone another command in the same workspace', async () => {
    const sleep = namedSleep();
    const cancel = new AbortController();
    const other = bench.run(`(${sleep.command} &); ${sleep.command}`, { signal: cancel.signal });
    await eventually(() => expect(sleep.count()).toBe(2));
    await bench.run('sleep 300', { timeoutMs: 100 });
    expect(sleep.count()).toBe(2);
    cancel.abort();
    await other;
  });
}
