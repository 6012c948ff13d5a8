import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { unwrap } from '#contracts';
import { eventually } from '#testing';
import { itConfinesFiles, itConfinesProcesses } from '../testing/confinement.suite.ts';
import { itLasts } from '../testing/lasting.suite.ts';
import { itHasItsOwnLoopback, itReachesHostsByName } from '../testing/network.suite.ts';
import { itEndsCommands, itRunsCommands } from '../testing/running.suite.ts';
import { itSealsCommands } from '../testing/seal.suite.ts';
import { useWorkbench } from '../testing/workbench.ts';
import { LandlockSandbox } from './landlock-sandbox.ts';

const sandbox = new LandlockSandbox();
const bench = useWorkbench(() => sandbox);
const perl = (program: string, ...words: string[]) => ({ argv: ['perl', '-e', program, ...words] });

itRunsCommands(bench);
itEndsCommands(bench);
itSealsCommands(bench);
itConfinesFiles(bench);
itConfinesProcesses(bench);

itReachesHostsByName(bench);

it('loses no output or exit code to a write that comes just after the end', async () => {
  const command = bench.start('echo ready; read -r line; echo done; exit 3');
  await eventually(() => expect(command.out).toBe('ready\n'));
  command.stdin.write('go\n');
  // Holds this thread, so that the command ends unheard.
  execFileSync('sleep', ['0.3']);
  command.stdin.write('late\n');
  expect((await command.exited).exitCode).toBe(3);
  await eventually(() => expect(command.out).toBe('ready\ndone\n'));
});

it("keeps a command from another's terminal, and from the service's", async () => {
  const other = bench.start('tty; cat', { terminal: true, home: undefined });
  await eventually(() => expect(other.out).toMatch(/^\/dev\/pts\/\d+\r\n$/));
  const name = other.out.trim();
  const tries = [name, '/dev/tty'].map((path) => `(echo x > ${path}) 2>&1 | sed 's/.*: //'`);
  const { out } = await bench.run(`${tries.join(';')}; chmod 666 ${name} || echo kept`);
  expect(out).toBe('Permission denied\nNo such device or address\nkept\n');
  other.stop();
  await other.exited;
});

describe("a command's share of terminals", () => {
  // It unlocks one, asks for its number, and hangs it up.
  const MAKE = `$| = 1; sub make {
    open my $master, '+<', '/dev/ptmx' or return;
    ioctl $master, 0x40045431, my $zero = pack 'i', 0;
    ioctl $master, 0x80045430, my $number = pack 'i', 0;
    open my $end, '+<', '/dev/pts/' . unpack 'i', $number or die $!;
    return $end }`;
  const FILL = `${MAKE} while (my $end = make()) { push @held, $end } print scalar @held;`;

  it('is 16, those that it has hung up included', async () => {
    expect((await bench.run('', perl(FILL))).out).toBe('16');
  });

  it('comes back when it closes them, whatever others have closed meanwhile', async () => {
    const other = bench.start('tty; cat', { terminal: true, home: undefined });
    await eventually(() => expect(other.out).toContain('/dev/pts/'));
    const program = `${FILL} <STDIN>; @held = (); make() or die $! for 1..100; print ' all'`;
    const command = bench.start('', perl(program));
    await eventually(() => expect(command.out).toBe('16'));
    other.stop();
    await other.exited;
    command.stdin.end();
    await eventually(() => expect(command.out).toBe('16 all'));
  });
});

describe.each([
  ['this kernel', undefined],
  ['the third Landlock', 3],
  ['the first Landlock', 1],
])('on %s', (_, abiMax) => {
  const older = new LandlockSandbox({ abiMax });
  const olderBench = useWorkbench(() => older);

  itLasts(olderBench);
  itHasItsOwnLoopback(olderBench);

  it('reaches no outside Unix socket, and watches no outside folder', async () => {
    const name = join(bench.sibling, 'socket');
    const servers = [name, `\0${name}`].map((path) => createServer().listen(path));
    await Promise.all(servers.map((server) => once(server, 'listening')));
    symlinkSync(name, join(bench.workspace, 'link'));
    const program = `(async () => {
      for (const path of ${JSON.stringify([name, 'link', `\0${name}`])})
        await events.once(net.connect(path), 'connect').catch(({ code }) => console.log(code));
      try { fs.watch('${bench.sibling}').close() } catch ({ code }) { console.log(code) }
      process.exit() })()`;
    const { stdout } = await older.run(bench.command('', { argv: ['node', '-e', program] }));
    for (const server of servers) server.close();
    expect(stdout.head).toBe('EACCES\nEACCES\nECONNREFUSED\nEACCES\n');
  });

  it('cannot empty a file that it may only read', async () => {
    const file = join(bench.sibling, 'note');
    writeFileSync(file, 'kept');
    const program = 'use Fcntl; truncate($ARGV[0], 0); sysopen(F, $ARGV[0], O_RDONLY | O_TRUNC)';
    await older.run(bench.command('', { ...perl(program, file), readPaths: [file] }));
    expect(readFileSync(file, 'utf8')).toBe('kept');
  });
});

it('says what an older kernel cannot enforce', async () => {
  const gaps = unwrap(await new LandlockSandbox({ abiMax: 1 }).check());
  expect(gaps).toEqual([expect.stringContaining('rename')]);
});

it('lets no word of a command pass for an option of the launcher', async () => {
  const environment = { WORD: `a\0--read=${bench.sibling}` };
  await expect(bench.run(':', { environment })).rejects.toMatchObject({
    code: 'invalid_arguments',
  });
});

it("keeps its /tmp apart from the machine's, whatever leads out of it", async () => {
  const outside = join(bench.sibling, 'note');
  writeFileSync(outside, 'hush');
  const { out } = await bench.run(`ln -s ${outside} /tmp/link; mkdir /tmp/a; ls /tmp
    cat /tmp/link /tmp/a/../../../../..${outside}; echo x > /tmp/link; rm -f /tmp/a/../../gitconfig`);
  expect(out).toBe('a\nlink\n');
  expect(readFileSync(outside, 'utf8')).toBe('hush');
  expect(readFileSync(bench.home!.gitSettingsFile, 'utf8')).toContain('coder');
});

it('has no io_uring', async () => {
  const { out } = await bench.run('', perl('syscall(425, 1, 0); print $!'));
  expect(out).toBe('Function not implemented');
});

it('changes modes and times inside the workspace, but not through a readable descriptor', async () => {
  const outside = join(bench.sibling, 'note');
  writeFileSync(outside, '', { mode: 0o644 });
  const { errors } = await bench.run(`
    mkdir a && touch -d @1000 a/f && chmod 750 a/f && ln -s f a/l && touch -h a/l
    cp -a a b && tar cf t a && mkdir c && tar xf t -C c`);
  await bench.run('', {
    ...perl('open(F, shift); chmod(0600, *F)', outside),
    readPaths: [outside],
  });
  expect(errors).toBe('');
  expect(statSync(join(bench.workspace, 'b/f'))).toMatchObject({ mode: 0o100750, mtimeMs: 1e6 });
  expect(statSync(join(bench.workspace, 'c/a/f')).mtimeMs).toBe(1e6);
  expect(statSync(outside).mode).toBe(0o100644);
});

it('hides the data folder inside a read path, whatever leads to it', async () => {
  const data = join(bench.sibling, 'project/data');
  mkdirSync(data, { recursive: true });
  writeFileSync(join(data, 'secret'), 'hush');
  writeFileSync(join(bench.sibling, 'project/open'), 'open');
  symlinkSync(data, join(bench.sibling, 'link'));
  const script = `cd ${bench.sibling}; cat project/open project/data/secret link/secret; ls link/`;
  const readPaths = [bench.sibling, join(bench.sibling, 'link'), join(data, 'secret')];
  const hiding = new LandlockSandbox({ secretPaths: [data] });
  expect((await hiding.run(bench.command(script, { readPaths }))).stdout.head).toBe('open');
});

it("gives no command another's sockets, however many run at once", async () => {
  const listOpen = 'for fd in {3..80}; do [ -e /dev/fd/$fd ] && echo $fd; done';
  const outcomes = await Promise.all(
    Array.from({ length: 40 }, (_, number) =>
      bench.run(`${listOpen}; echo -n ${number}; exit ${number}`),
    ),
  );
  expect(outcomes.map(({ stdout, exitCode }) => [stdout.head.toString(), exitCode])).toEqual(
    outcomes.map((_, number) => [String(number), number]),
  );
});
