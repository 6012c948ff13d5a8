import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';

import { describe, expect, it } from '@jest/globals';
import iconv from 'iconv-lite';

import { useFileWorlds } from '../testing/file-world.ts';
import { MatchingThreads } from './matching-threads.ts';

const world = useFileWorlds();
const each = (paths: string[], text = 'hit\n') =>
  Object.fromEntries(paths.map((path) => [path, text]));

describe('glob', () => {
  const agent = world(each(['a.ts', 'b.js', '.env', 'src/c.ts', 'src/[id].tsx', 'src/x/d.ts']));

  it.each([
    [{ pattern: '*.ts' }, 'a.ts'],
    [{ pattern: '**/*.ts' }, 'a.ts src/c.ts src/x/d.ts'],
    [{ pattern: '*.{js,ts}' }, 'a.ts b.js'],
    [{ pattern: '[!a].?s' }, 'b.js'],
    [{ pattern: 'src/[id].tsx' }, 'src/[id].tsx'],
    [{ pattern: './src/x/**' }, 'src/x/d.ts'],
    [{ pattern: '*/*.ts', path: 'src' }, 'src/x/d.ts'],
    [{ pattern: '/workspace/src/*.ts' }, 'src/c.ts'],
    [{ pattern: '../*.js', path: 'src' }, 'b.js'],
  ])('finds %j', async (args, paths) => {
    expect(await agent.text('glob', args)).toBe(paths.replaceAll(' ', '\n'));
  });

  it.each([{ pattern: '../*' }, { pattern: '/etc/*' }, { pattern: '*', path: '..' }])(
    'refuses %j',
    async (args) => {
      expect(await agent.text('glob', args)).toMatch(/outside the workspace/);
    },
  );

  it('leaves out exactly what git does', async () => {
    const paths =
      'a.log keep.log top x/top build/a x/build docs/a/b.tmp docs/c.tmp c.tmp x/y/z.gen x/keep.gen #a out/a out/b n1 nx local';
    const { root, text } = world({
      ...each(paths.split(' ')),
      '.gitignore':
        '\uFEFF*.log\r\n!keep.log\r\n/top\r\nbuild/\r\n# c.tmp\r\ndocs/**/*.tmp\r\n\\#a\r\nout/**\r\n!out/b\r\nn[0-9]  ',
      'x/.gitignore': '*.gen\n!/keep.gen\n',
    });
    const git = (...args: string[]) => execFileSync('git', args, { cwd: root, encoding: 'utf8' });
    git('init', '-q');
    fs.mkdirSync(`${root}/.git/info`, { recursive: true });
    fs.writeFileSync(`${root}/.git/info/exclude`, 'local\n');
    const kept = git('ls-files', '--others', '--exclude-standard').trim();
    expect(await text('glob', { pattern: '**' })).toBe(kept);
    expect(await text('glob', { pattern: '**/*.tmp', path: 'docs' })).toMatch(
      /No files.*include_ignored/s,
    );
    expect(await text('glob', { pattern: '*', path: 'build' })).toBe('build/a');
    expect(await text('glob', { pattern: '*.log', include_ignored: true })).toBe('a.log\nkeep.log');
  });
});

describe('grep', () => {
  const agent = world({
    'a.ts': 'one\nTwo\nthree\nfour\nfive\nsix\ntwo()',
    'b/c.md': 'two\n',
    'b/d.bin': 'two\0\0\0\0\0',
  });

  it.each([
    [{ pattern: 'two' }, 'a.ts:7:two()\nb/c.md:1:two'],
    [{ pattern: '^two$', ignore_case: true }, 'a.ts:2:Two\nb/c.md:1:two'],
    [{ pattern: 'o()', literal: true }, 'a.ts:7:two()'],
    [{ pattern: 'two', glob: '*.md' }, 'b/c.md:1:two'],
    [{ pattern: 'two', glob: '!b' }, 'a.ts:7:two()'],
    [{ pattern: 'two', output_mode: 'files_with_matches' }, 'a.ts\nb/c.md'],
    [{ pattern: 'o', output_mode: 'count' }, 'a.ts:4\nb/c.md:1'],
    [{ pattern: 'our.fi', multiline: true }, 'a.ts:4:four\na.ts:5:five'],
    [
      { pattern: 'one|Two|six', path: 'a.ts', context: 1 },
      'a.ts:1:one\na.ts:2:Two\na.ts-3-three\n--\na.ts-5-five\na.ts:6:six\na.ts-7-two()',
    ],
    [{ pattern: 'our\\sfi' }, '[No matches.]'],
  ])('finds %j', async (args, lines) => {
    expect(await agent.text('grep', args)).toBe(lines);
  });

  it.each(['(', 'a(?=b)', '(a)\\1'])(
    'names what is wrong with %s, even with no file',
    async (pattern) => {
      expect((await world({}).call('grep', { pattern })).error).toMatchObject({
        code: 'invalid_arguments',
        message: expect.stringMatching(/^pattern: /),
      });
    },
  );

  it.each([
    ['utf-8', true],
    ['utf-16le', true],
    ['utf-16be', false],
    ['windows-1252', false],
  ])('reads %s, with a mark: %s', async (charset, addBOM) => {
    const { text } = world({ a: iconv.encode('café\r\nthé\r\nfin', charset, { addBOM }) });
    expect(await text('grep', { pattern: '^(café|thé)$' })).toBe('a:1:café\na:2:thé');
  });

  it.each(['content', 'files_with_matches'])(
    'gives each result once across pages of %s',
    async (output_mode) => {
      const { call, text } = world(each(['a', 'b', 'c', 'd', 'e'], 'hit\nhit\nno\nhit\n'));
      const pages: string[] = [];
      for (let next = {}; next;) {
        const page = await call('grep', { pattern: 'hit', output_mode, limit: 2, ...next });
        pages.push(page.forLlm.split('\n\n')[0]!);
        next = page.structured?.next;
      }
      expect(pages).toHaveLength(output_mode === 'content' ? 8 : 3);
      expect(pages.join('\n')).toBe(await text('grep', { pattern: 'hit', output_mode }));
    },
  );

  it('shows no secret whose name or start lies outside the shown text', async () => {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const pem = String(privateKey.export({ type: 'pkcs8', format: 'pem' }));
    const token = `ghp_${'a1B2c3D4e'.repeat(4)}`;
    const { call, text } = world({
      key: pem,
      long: `${' '.repeat(900)}${token}${' '.repeat(80)}mark`,
    });
    const lastLine = await call('grep', { pattern: '.', path: 'key', offset: 3, limit: 1 });
    expect(lastLine).toMatchObject({
      forLlm: expect.stringMatching(/^key:4:\[REDACTED\]\n/),
      redactions: 1,
    });
    expect(await text('grep', { pattern: 'mark$' })).toMatch(/^long:1:\[…\]\[REDACTED\] +mark$/);
  });

  it('answers patterns that would take a backtracking engine for ever', async () => {
    const stars = `${'*a'.repeat(40)}b`;
    const { text } = world({ ['a'.repeat(200)]: `${'a'.repeat(50_000)}!b`, '.gitignore': stars });
    expect(await text('grep', { pattern: '^(a+)+$' })).toBe('[No matches.]');
    expect(await text('glob', { pattern: stars })).toMatch(/No files/);
  });

  it('ends a search whose time is up', async () => {
    const { call } = world({ a: 'hit' }, {}, { threads: new MatchingThreads(0) });
    expect((await call('grep', { pattern: 'hit' })).error?.code).toBe('timeout');
  });
});

describe.each([
  ['grep', { pattern: 'hit', output_mode: 'files_with_matches' }],
  ['glob', { pattern: '**' }],
])('%s', (tool, args) => {
  it('follows no link that it comes upon', async () => {
    const { root, volume, text } = world(each(['a']));
    fs.writeFileSync(`${volume}/outside`, 'hit');
    fs.symlinkSync(`${volume}/outside`, `${root}/file`);
    fs.symlinkSync(volume, `${root}/folder`);
    expect(await text(tool, args)).toBe('a');
    expect(await text(tool, { ...args, path: 'folder' })).toMatch(/outside the workspace/);
  });

  it.each([
    ['read_file', 'deny'],
    ['read_file', 'ask'],
    ['group:fs', 'deny'],
  ])('hides what a rule on %s would %s', async (entry, verdict) => {
    const rules = [
      { name: 'private', tools: [entry], when: 'args.path.startsWith("private/")', verdict },
    ];
    const { root, call, text } = world(each(['a', 'private/b']), { tools: { rules } });
    fs.symlinkSync('private', `${root}/door`);
    fs.symlinkSync('private/b', `${root}/window`);
    expect(await text(tool, args)).toBe('a\n\n[Files or folders left out by policy: 1.]');
    expect(await text(tool, { ...args, path: 'door' })).toMatch(/^\[No .*policy: 1/s);
    expect((await call(tool, { ...args, path: 'window' })).error?.code).toBe('denied');
  });

  it('needs access to the workspace', async () => {
    const { text } = world(each(['a']), { sandbox: { workspace_access: 'none' } });
    expect(await text(tool, args)).toMatch(/workspace_access is none/);
  });
});

it('reads no file that has a name outside, and says so', async () => {
  const { root, volume, text } = world({});
  fs.writeFileSync(`${volume}/outside`, 'hit');
  fs.linkSync(`${volume}/outside`, `${root}/twin`);
  expect(await text('grep', { pattern: 'hit' })).toMatch(/^\[No matches.*twin: it has hard links/s);
});
