import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

import { describe, expect, it, jest } from '@jest/globals';
import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import iconv from 'iconv-lite';

import { Fault } from '#contracts';
import { applyHunks, parsePatch } from '#patch';
import { Workspace } from '#workspace';

import { useFileWorlds } from '../testing/file-world.ts';

const world = useFileWorlds();
const codex = (...lines: string[]) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
const update = (path: string, old = 'one', next = 'two') =>
  `*** Update File: ${path}\n@@\n-${old}\n+${next}`;

describe('a unified diff', () => {
  it('turns any text into any other', async () => {
    const line = fc.constantFrom('a\n', 'b\n', '\n', '-- x\n', '++ y\n', ' à\n', '@@\n');
    const text = fc
      .tuple(fc.array(line, { maxLength: 25 }), fc.constantFrom('', 'a', 'z'))
      .map(([lines, last]) => lines.join('') + last);
    const { signal } = new AbortController();
    const property = fc.asyncProperty(text, text, fc.nat(3), async (before, after, context) => {
      fc.pre(before !== after);
      const [file, ...others] = parsePatch(
        createTwoFilesPatch('f', 'f', before, after, '', '', { context }),
      );
      const { bytes, notes } = await applyHunks(
        Buffer.from(before),
        file!,
        (one) => Buffer.from(one),
        signal,
      );
      expect([String(bytes), notes, others]).toEqual([after, [], []]);
    });
    await fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it.each([['show'], ['format-patch', '--stdout', '-1']])(
    'does what git %s says',
    async (...command) => {
      const long = 'a line\n'.repeat(20);
      const before = {
        'a b.txt': 'one\n',
        'é.txt': '\uFEFFone\r\ntwo\r\n',
        old: long,
        gone: 'x',
        run: 'go\n',
        dos: 'a\r\n',
      };
      const [source, target] = [world(before), world(before)];
      const script = `git init -q; git add .; git commit -qm one
      printf 'one\\ntwo' > 'a b.txt'; printf '\\357\\273\\277uno\\r\\ntwo\\r\\n' > é.txt; echo a > dos
      mkdir sub; mv old sub/new; echo more >> sub/new; rm gone; : > empty; chmod +x run
      git add .; git commit -qm two -m '- a list'; git "$@"`;
      const identity = { NAME: 'A', EMAIL: 'a@example.com' };
      const env = Object.fromEntries(
        ['AUTHOR', 'COMMITTER'].flatMap((who) =>
          Object.entries(identity).map(([key, value]) => [`GIT_${who}_${key}`, value]),
        ),
      );
      const patch = execFileSync('sh', ['-ec', script, 'sh', ...command], {
        cwd: source.root,
        env: { ...env, PATH: process.env.PATH },
        encoding: 'utf8',
      });
      expect(await target.text('apply_patch', { patch })).toContain('Moved old to sub/new.');
      expect(target.saved()).toEqual(source.saved());
      expect(fs.statSync(`${target.root}/run`).mode & 0o100).toBe(0o100);
    },
  );

  it('is found near a wrong line number, in a folder, and says so', async () => {
    const { text, saved } = world({ 'repo/f': 'x\n1\n2\n3\nx\n' });
    const patch = '--- a/f\r\n+++ b/f\r\n@@ -4 +4 @@\r\n-x\r\n+y\r\n';
    expect(await text('apply_patch', { patch, working_dir: 'repo' })).toMatch(
      /at line 5, not at line 4/,
    );
    expect(saved()).toEqual({ 'repo/f': 'x\n1\n2\n3\ny\n' });
  });
});

describe("Codex's format", () => {
  it('adds, updates, moves and deletes', async () => {
    const { call, saved } = world({ a: 'def f():\n  x\ndef g():\n  x\n', b: 'one\none\n', c: '' });
    const patch = codex(
      '*** Add File: n/new',
      '+hi',
      '*** Update File: a',
      '@@ def g():',
      '-  x',
      '+  y',
      '*** Update File: b',
      '*** Move to: d',
      '-one',
      '+two',
      '*** End of File',
      '*** Delete File: c',
    );
    expect((await call('apply_patch', { patch })).structured.files).toHaveLength(4);
    expect(saved()).toEqual({
      'n/new': 'hi\n',
      a: 'def f():\n  x\ndef g():\n  y\n',
      d: 'one\ntwo\n',
    });
  });

  it.each([
    ['utf-8', true],
    ['utf-16le', true],
    ['windows-1252', false],
  ])('keeps %s, its mark and its line ends', async (charset, addBOM) => {
    const bytesOf = (text: string) => iconv.encode(text, charset, { addBOM });
    const { call, saved } = world({ a: bytesOf('café\r\nend') });
    await call('apply_patch', { patch: codex(update('a', 'café', 'thé\n+à'), ' end', '+more') });
    expect(saved('hex')).toEqual({ a: bytesOf('thé\r\nà\r\nend\r\nmore').toString('hex') });
  });
});

describe('a patch changes nothing', () => {
  const token = `ghp_${'a1B2c3D4e'.repeat(4)}`;
  const files = { a: 'one\n', b: 'one\n', 'locked/c': 'one\n', env: `${token}\n` };
  const rules = [
    { name: 'locked', tools: ['edit'], when: 'args.path.startsWith("locked/")', verdict: 'deny' },
  ];

  it.each([
    [update('b', 'other'), /Hunk 1 of b does not fit/],
    [update('missing'), /No file at missing/],
    [update('../b'), /outside the workspace/],
    [update('link'), /leads to locked\/c, which policy guards/],
    [update('env', token, '[REDACTED]'), /holds a real secret/],
    ['*** Add File: b\n+x', /already exists/],
    ['*** Add File: .skills/x\n+x', /skill's files/],
    ['*** Add File: n\n+x\n*** Add File: n/m\n+x', /both as a file and as a folder/],
    ['*** Update File: b\n@@\nunsigned', /Line 8 of the patch/],
    [
      `*** Add File: large\n+${'x'.repeat(600_000)}\n*** Add File: more\n+${'x'.repeat(600_000)}`,
      /quota|workspace_disk_mb/,
    ],
  ])('if its last part fails (%#)', async (part, cause) => {
    const { root, text, saved } = world(files, {
      tools: { rules },
      quotas: { workspace_disk_mb: 1 },
    });
    fs.symlinkSync('locked/c', `${root}/link`);
    expect(await text('apply_patch', { patch: codex(update('a'), part) })).toMatch(cause);
    expect(saved()).toEqual(files);
  });

  it('if the disk fails after some files are in place', async () => {
    const { text, saved } = world(files);
    const failing = jest
      .spyOn(Workspace.prototype, 'remove')
      .mockRejectedValueOnce(new Fault('tool_failed', 'Broken.'));
    const patch = codex(update('a'), '*** Add File: new\n+x', '*** Delete File: b');
    expect(await text('apply_patch', { patch }).finally(() => failing.mockRestore())).toBe(
      'Nothing was changed. Broken.',
    );
    expect(saved()).toEqual(files);
  });
});

it('loses no line when patches name the same files in opposite orders', async () => {
  const { call, saved } = world({ a: '', b: '' });
  const adding = (paths: string[]) =>
    codex(...paths.map((path) => `*** Update File: ${path}\n@@\n+x`));
  await Promise.all(
    Array.from({ length: 10 }, (_, index) =>
      call('apply_patch', { patch: adding(index % 2 ? ['a', 'b'] : ['b', 'a']) }),
    ),
  );
  expect(saved()).toEqual({ a: 'x\n'.repeat(10), b: 'x\n'.repeat(10) });
});

describe('edits', () => {
  const first = { old_string: 'one', new_string: 'two' };

  it('are made in order', async () => {
    const { text, saved } = world({ a: 'one two\r\n' });
    const edits = [first, { old_string: 'two', new_string: '2', replace_all: true }];
    expect(await text('edit', { path: 'a', edits })).toBe('Replaced 3 occurrences in a.');
    expect(saved()).toEqual({ a: '2 2\r\n' });
  });

  it.each([
    [{ edits: [first, first] }, /edits\[1\] failed.*not found/],
    [{ edits: [first], ...first }, /inside each/],
    [{ old_string: 'one' }, /new_string is required/],
  ])('change nothing for %j', async (args, cause) => {
    const { text, saved } = world({ a: 'one' });
    expect(await text('edit', { path: 'a', ...args })).toMatch(cause);
    expect(saved()).toEqual({ a: 'one' });
  });
});
