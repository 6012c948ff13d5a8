import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { localSecret, secretPath } from './local-secret.ts';

let folder: string;
beforeEach(() => void (folder = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-secret-'))));
afterEach(() => fs.rmSync(folder, { recursive: true }));

it('is made once, for its owner alone', async () => {
  const secret = await localSecret(folder);
  expect(secret).toMatch(/^[0-9a-f]{64}$/);
  expect(await localSecret(folder)).toBe(secret);
  expect(fs.statSync(secretPath(folder)).mode & 0o777).toBe(0o600);
});

it('is not replaced when damaged, since the stored data needs it', async () => {
  fs.writeFileSync(secretPath(folder), 'abc');
  await expect(localSecret(folder)).rejects.toThrow('is damaged');
  expect(fs.readFileSync(secretPath(folder), 'utf8')).toBe('abc');
});
