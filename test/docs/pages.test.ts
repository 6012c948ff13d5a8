import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { parseSync } from '@swc/core';
import { parseAllDocuments } from 'yaml';
import { pack, parseConfigSource } from '#config';
import { type Plane, startPlane } from '#testing';
import { mistakesIn, targetOf } from './mistakes.ts';
import { blocksIn, PAGES, parsePage } from './pages.ts';

describe('pages', () => {
  it.each(PAGES)('$file names only what exists', (page) => expect(mistakesIn(page)).toEqual([]));

  it('would be told of each kind of mistake', () => {
    const text = [
      '[a](absent.md), [b](limits.md#absent), `libs/absent`, `npm run absent`, `toolplane absent`',
      '```sh\nnpx toolplane keys list \\\n  --absent\n```',
    ];
    expect(mistakesIn(parsePage('docs/new.md', text.join('\n')))).toEqual([
      'link absent.md',
      'link limits.md#absent',
      'file libs/absent',
      'npm run absent',
      'flag list --absent',
      'command toolplane absent',
    ]);
  });

  it('are each linked from another', () => {
    const linked = PAGES.flatMap((page) =>
      page.links.map((link) => targetOf(link, page)).filter((file) => file !== page.file),
    );
    expect(PAGES.slice(1).flatMap(({ file }) => (linked.includes(file) ? [] : file))).toEqual([]);
  });
});

describe('examples', () => {
  it('have no mark that would leave them unchecked by mistake', () => {
    const known = ['sh run', 'ts run', 'python run', 'yaml tenant', 'yaml other'];
    const marked = PAGES.flatMap(({ blocks }) => blocks).filter(({ mark }) => mark);
    expect(marked.filter(({ language, mark }) => !known.includes(`${language} ${mark}`))).toEqual(
      [],
    );
  });

  it.each(blocksIn('sh'))('$place is valid shell', ({ code }) => {
    expect(spawnSync('bash', ['-n'], { input: code, encoding: 'utf8' }).stderr).toBe('');
  });

  it.each(blocksIn('ts'))('$place is valid TypeScript', ({ code }) => {
    expect(parseSync(code, { syntax: 'typescript', decorators: true }).body).not.toEqual([]);
  });

  it.each(blocksIn('json'))('$place is JSON, or lines of it', ({ code }) => {
    for (const text of code.split(/\n(?=\{)/)) expect(() => JSON.parse(text)).not.toThrow();
  });

  it.each(blocksIn('yaml'))('$place is valid YAML', ({ code }) => {
    expect(parseAllDocuments(code).flatMap(({ errors }) => errors)).toEqual([]);
  });
});

describe('configuration examples', () => {
  let plane: Plane;
  beforeAll(async () => {
    const agents = { main: {}, researcher: {}, coder: {} };
    plane = await startPlane({ config: { tenants: { acme: { agents } } } });
  });
  afterAll(() => plane?.stop());

  const examples = blocksIn('yaml').filter(({ mark }) => mark !== 'other');
  it.each(examples)('$place can be applied', async ({ place, mark, code }) => {
    const text = mark === 'tenant' ? `tenants:\n acme:\n${code.replace(/^/gm, '  ')}` : code;
    const names = [...code.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => name!);
    const variables = Object.fromEntries(names.map((name) => [name, `value-of-${name}`]));
    const source = await parseConfigSource([{ name: place, bytes: Buffer.from(text) }], variables);
    const body = { packed: await pack(source), dry_run: true };
    const { body: report } = await plane.http('POST', '/v1/admin/apply', { body });
    expect(report.error ?? report.warnings).toEqual([]);
  });
});
