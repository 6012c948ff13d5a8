import fs from 'node:fs';
import os from 'node:os';
import { expect } from '@jest/globals';
import fc from 'fast-check';
import { locateWorkspace, normalisePath, Workspace } from '#workspace';
import { property } from './property.ts';
import { awkwardText } from './values.ts';

const NAMES = ['a', 'b', 'file', 'x', 'y', 'team'];
const steps = fc.array(fc.constantFrom(...NAMES, '..', '.', ''), { maxLength: 4 });
const paths = fc
  .tuple(fc.constantFrom('.', '.', '.', 'ROOT', 'ROOT-sibling'), steps)
  .map(([start, rest]) => [start, ...rest].join('/'));
const links = fc.dictionary(fc.constantFrom('x', 'y', 'a/x', 'a/y', 'team/x'), paths, {
  maxKeys: 4,
});

/** Deep enough that a path which did escape would still be in the test's own folder. */
async function withWorkspace(use: (workspace: Workspace, outside: () => unknown) => Promise<void>) {
  const top = fs.realpathSync(fs.mkdtempSync(`${os.tmpdir()}/toolplane-fuzz-`));
  const volume = top + '/d'.repeat(12);
  fs.mkdirSync(volume, { recursive: true });
  const owner = { tenant: 'acme', agentId: 'coder', userId: 'u1', teamName: 'crew' };
  const workspace = new Workspace(volume, locateWorkspace('key', owner));
  const { root, teamRoot } = workspace;
  await workspace.ensure();
  const contents = {
    [root]: 'in',
    [teamRoot!]: 'in',
    [`${root}-sibling`]: 'out',
    [`${root}/..`]: 'out',
  };
  for (const [folder, content] of Object.entries(contents)) {
    fs.mkdirSync(`${folder}/a`, { recursive: true });
    for (const file of ['file', 'a/file']) fs.writeFileSync(`${folder}/${file}`, content);
  }
  const outside = (folder = top): unknown[] =>
    [root, teamRoot, `${root}.staging`].includes(folder)
      ? []
      : fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
          const path = `${folder}/${entry.name}`;
          return entry.isDirectory() ? outside(path) : `${path} ${fs.readFileSync(path, 'utf8')}`;
        });
  await use(workspace, outside).finally(() => fs.rmSync(top, { recursive: true }));
}

/** Undefined for an ordinary refusal. Any other error fails the test. */
const unlessRefused = <Value>(work: Promise<Value>) =>
  work.catch((error) => {
    if (error.code !== 'tool_failed') throw error;
  });

property(
  'paths: no tangle of links leads outside, and what is read is what the kernel would read',
  40,
  fc.tuple(links, fc.array(paths, { minLength: 8, maxLength: 8 })),
  ([tangle, tried]) =>
    withWorkspace(async (workspace, outside) => {
      const real = (path: string) => path.replace('ROOT', workspace.root);
      for (const [name, target] of Object.entries(tangle))
        fs.symlinkSync(real(target), `${workspace.root}/${name}`);
      const before = outside();
      for (const [index, path] of tried.map(real).entries()) {
        await unlessRefused(workspace.write(path, `in ${index}`));
        const bytes = await unlessRefused(workspace.readBytes(path, 100));
        if (!bytes) continue;
        expect(String(bytes)).toMatch(/^in/);
        expect(fs.readFileSync(`${workspace.root}/${workspace.relative(path)}`)).toEqual(bytes);
        if (index % 2) await unlessRefused(workspace.remove(path));
      }
      expect(outside()).toEqual(before);
    }),
);

const anyPath = fc.array(awkwardText, { maxLength: 3 }).map((parts) => ['.', ...parts].join('/'));

property('paths: any name is written and read back, or refused', 20, fc.array(anyPath), (tried) =>
  withWorkspace(async (workspace) => {
    for (const path of tried) {
      const written = await unlessRefused(workspace.write(path, path));
      if (written) expect(await workspace.readBytes(written.path, 1e6)).toEqual(Buffer.from(path));
      await unlessRefused(workspace.stat(path));
      await unlessRefused(workspace.list(path, { offset: 0, limit: 9 }));
    }
  }),
);

property('paths: the spelling that rules see is final', 500, fc.oneof(paths, anyPath), (path) => {
  const normal = normalisePath(path.replace('ROOT', '/srv/w'), '/srv/w');
  expect(normalisePath(normal, '/srv/w')).toBe(normal);
  expect(normal.replace(/^(\.\.(\/|$))+|^\.$|^\/$/, '')).not.toMatch(/\/\/|(^|\/)\.\.?(\/|$)|\/$/);
});
