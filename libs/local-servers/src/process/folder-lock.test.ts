import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { inodeOf, lockFolder } from './folder-lock.ts';

let root: string;
let folder: string;

beforeEach(async () => {
  root = await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-test-'));
  folder = path.join(root, 'data');
});
afterEach(() => fs.rm(root, { recursive: true }));

it('lets one of several in, and tells the others who has the folder', async () => {
  const outcomes = await Promise.allSettled([1, 2, 3].map(() => lockFolder(folder)));
  const refusals = outcomes.filter((outcome) => outcome.status === 'rejected');
  expect(refusals.length).toBeGreaterThanOrEqual(2);
  expect(refusals[0]?.reason.message).toContain(`already running there (process ${process.pid})`);
});

it('leaves nothing behind, and can be taken again', async () => {
  await (await lockFolder(folder)).release();
  await (await lockFolder(folder)).release();
  expect(await fs.readdir(folder)).toEqual([]);
});

it('clears the claim of a dead process whose pid is in use again', async () => {
  await fs.mkdir(folder);
  await fs.writeFile(`${folder}/.lock.${process.pid}-0123abcd.${await inodeOf(folder)}.x`, '');
  await (await lockFolder(folder)).release();
  expect(await fs.readdir(folder)).toEqual([]);
});

it('explains a path that cannot be a folder', async () => {
  await fs.writeFile(folder, '');
  await expect(lockFolder(folder)).rejects.toThrow(`Cannot keep data in ${folder}`);
});

it('does not hold a copy of the folder', async () => {
  await lockFolder(folder);
  await fs.cp(folder, `${folder}-copy`, { recursive: true });
  await (await lockFolder(`${folder}-copy`)).release();
  expect(await fs.readdir(`${folder}-copy`)).toEqual([]);
});
