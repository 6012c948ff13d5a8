import { expect, it } from '@jest/globals';
import { eventually, namedSleep } from '#testing';
import type { Workbench } from './workbench.ts';

/** What every backend does for commands that run for long, and keeps from one to the next. */
export function itLasts(bench: Workbench) {
  it('keeps temporary files for the next command of the sandbox alone', async () => {
    await bench.run('echo kept > $TMPDIR/note');
    expect((await bench.run('cat $TMPDIR/note')).out).toBe('kept\n');
    expect((await bench.run('cat $TMPDIR/note', { home: undefined })).out).toBe('');
  });

  it('passes input on as it comes, and then its end', async () => {
    const cat = bench.start('cat /dev/stdin; exit 4');
    cat.stdin.write('one\n');
    await eventually(() => expect(cat.out).toBe('one\n'));
    cat.stdin.end('\0'.repeat(300_000));
    expect(await cat.exited).toMatchObject({ exitCode: 4, leftChildren: false });
    await eventually(() => expect(cat.out).toHaveLength(300_004));
  });

  it('stops a command whose input and output are both full', async () => {
    const flood = bench.start('yes');
    flood.stdin.write('x'.repeat(1_000_000));
    await eventually(() => expect(flood.out).not.toBe(''));
    flood.stdout.pause();
    flood.stop();
    expect((await flood.exited).ending).toBe('cancelled');
  });

  it('gives a terminal, on which Ctrl-C interrupts', async () => {
    const script = '[ -t 0 ] && [ -t 1 ] && stty size </dev/tty; cat';
    const shell = bench.start(script, { terminal: true });
    await eventually(() => expect(shell.out).toBe('40 200\r\n'));
    shell.stdin.write('typed\n');
    await eventually(() => expect(shell.out).toContain('typed\r\ntyped'));
    shell.stdin.write('\x03');
    expect((await shell.exited).exitCode).toBe(130);
  });

  it("lets a command open its terminal by any of that terminal's names", async () => {
    const names = '/dev/stdout /dev/stderr /dev/fd/1 /proc/self/fd/2 $(tty)';
    const script = `for name in ${names}; do echo x > $name; done; chmod 600 $(tty)`;
    const shell = bench.start(script, { terminal: true });
    expect((await shell.exited).exitCode).toBe(0);
    await eventually(() => expect(shell.out).toBe('x\r\n'.repeat(5)));
  });

  it('lets a command make a terminal for a program', async () => {
    const { out } = await bench.run(
      `script -qc 'echo a > /dev/tty; echo b > /dev/stderr' /dev/null`,
    );
    expect(out).toBe('a\r\nb\r\n');
  });

  it('keeps a daemon if asked to, whatever other commands end', async () => {
    const sleep = namedSleep();
    const daemon = bench.start(`(setsid env -i ${sleep.command} &)`, { keepsChildren: true });
    await eventually(() => expect(sleep.count()).toBe(1));
    expect((await bench.run('sleep 300 & :')).leftChildren).toBe(true);
    expect(sleep.count()).toBe(1);
    daemon.stop();
    expect((await daemon.exited).ending).toBe('cancelled');
    expect(sleep.count()).toBe(0);
  });

  it('lets a later command kill an earlier one', async () => {
    const server = bench.start('exec sleep 300');
    await eventually(() => expect(server.pid).not.toBe(0));
    expect((await bench.run(`kill -0 ${server.pid} && kill ${server.pid}`)).exitCode).toBe(0);
    expect((await server.exited).exitCode).toBe(143);
  });

  it('counts processor time and wall time', async () => {
    const spin = 'while (process.cpuUsage().user < 200_000);';
    const { cpuMs, wallMs } = await bench.run(`node -e '${spin}'; sleep 0.1`);
    expect(cpuMs).toBeGreaterThanOrEqual(180);
    expect(wallMs).toBeGreaterThanOrEqual(100);
  });
}
