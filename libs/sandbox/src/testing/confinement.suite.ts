import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import type { Workbench } from './workbench.ts';

/** What every real sandbox keeps a command from doing to files. */
export function itConfinesFiles(bench: Workbench) {
  it('keeps another workspace unread and unchanged', async () => {
    const secret = join(bench.sibling, 'secret');
    writeFileSync(secret, 'their words', { mode: 0o600 });
    const before = statSync(secret);
    const { out } = await bench.run(`
      cat ${secret}; ls ${bench.sibling}; ls ${bench.folder}
      ln -s ${secret} soft; cat soft; chmod 666 soft; ln ${secret} hard; cat hard
      echo x >> ${secret}; truncate -s 0 ${secret}; chmod 777 ${secret}
      touch -c -d 2001-01-01 ${secret}; mv ${secret} taken; rm -f ${secret}`);
    expect(out).toBe('');
    expect(statSync(secret)).toMatchObject({ mode: before.mode, ctimeMs: before.ctimeMs });
    expect(readFileSync(secret, 'utf8')).toBe('their words');
  });

  it('makes read paths and read-only mounts readable, and no more', async () => {
    const file = join(bench.sibling, 'note');
    writeFileSync(file, 'shared\n', { mode: 0o644 });
    const script = `cat ${file}; echo x > ${file}; chmod 600 ${file}; touch ${bench.sibling}/new`;
    const mounts = [{ path: bench.sibling, access: 'ro' as const }];
    expect((await bench.run(script, { readPaths: [bench.sibling] })).out).toBe('shared\n');
    expect((await bench.run(script, { mounts })).out).toBe('shared\n');
    expect(statSync(file)).toMatchObject({ size: 7, mode: 0o100644 });
    expect(existsSync(join(bench.sibling, 'new'))).toBe(false);
  });

  it('lets a writable mount be written', async () => {
    await bench.run(`touch ${bench.sibling}/new`, {
      mounts: [{ path: bench.sibling, access: 'rw' }],
    });
    expect(existsSync(join(bench.sibling, 'new'))).toBe(true);
  });

  it('honours workspace access, and still gives a home', async () => {
    writeFileSync(join(bench.workspace, 'note'), 'kept\n');
    const script = `cat note; echo x > note; echo x > ${bench.workspace}/note; touch ~/a && echo home`;
    const root = bench.workspace;
    expect((await bench.run(script, { workspace: { root, access: 'ro' } })).out).toBe(
      'kept\nhome\n',
    );
    expect((await bench.run(script, { workspace: { root, access: 'none' } })).out).toBe('home\n');
    expect(readFileSync(join(root, 'note'), 'utf8')).toBe('kept\n');
  });

  it("keeps an isolated command's secrets from one that runs beside it", async () => {
    mkdirSync(join(bench.workspace, 'told'));
    const holder = bench.run(
      'echo "$FILE /proc/$$/environ" > told/draft; mv told/draft told/paths; ' +
        'until [ -e told/done ]; do sleep 0.05; done',
      { isolated: true, secretFiles: { FILE: 'hush-file' }, environment: { WORD: 'hush-word' } },
    );
    const { out, errors } = await bench.run(
      'until [ -e told/paths ]; do sleep 0.05; done; cat $(cat told/paths); touch told/done',
    );
    expect((await holder).exitCode).toBe(0);
    expect(errors).toContain('secret-0');
    expect(out).not.toContain('hush');
  });
}

/** What every real sandbox keeps a command from doing to processes and sockets. */
export function itConfinesProcesses(bench: Workbench) {
  it('can neither see, signal nor slow an outside process', async () => {
    const outsider = spawn('sleep', ['300'], { env: { WORD: 'hush', PATH: process.env.PATH } });
    const { pid } = outsider;
    const limits = readFileSync(`/proc/${pid}/limits`, 'utf8');
    const { out } = await bench.run(`
      cat /proc/${pid}/environ /proc/${pid}/cmdline /proc/${pid}/status
      kill -0 ${pid} && echo signalled; renice -n 19 -p ${pid} >/dev/null && echo slowed
      prlimit --pid ${pid} --nofile=5:5`);
    expect(readFileSync(`/proc/${pid}/limits`, 'utf8')).toBe(limits);
    outsider.kill();
    expect(out).toBe('');
  });

  it('keeps a sealed command from reading its own environment as a file', async () => {
    await bench.run('ln -s /proc/self/environ link');
    const sealed = { isolated: true, seal: { helpers: [] }, environment: { WORD: 'hush' } };
    const { out, errors } = await bench.run('', { ...sealed, argv: ['cat', 'link'] });
    expect({ out, errors }).toEqual({ out: '', errors: expect.stringContaining('denied') });
  });

  it('ends a command that takes too much memory', async () => {
    const hog = 'const kept = Buffer.alloc(400e6, 1); setTimeout(() => kept.length, 50_000)';
    const outcome = await bench.run('', { argv: ['node', '-e', hog], memoryMbMax: 128 });
    expect(outcome.ending).toBe('memory');
  });

  it('stops a command that starts too many processes', async () => {
    const script = 'for n in $(seq 60); do sleep 50 & done; wait; echo all ran';
    const outcome = await bench.run(script, { processCountMax: 30 });
    expect(outcome.exitCode).not.toBe(0);
    expect(outcome.out).toBe('');
  });
}
