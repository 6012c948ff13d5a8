import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';

import { afterAll } from '@jest/globals';

import { makeSnapshot } from '#config';
import { Scrubber } from '#scrubber';
import { bindPack } from '#tool-kit';

import type { FileToolDeps } from '../file-tools-deps.ts';
import { filePack } from '../file.pack.ts';
import { depsWith } from './deps.ts';
import { toolCaller } from './tool-caller.ts';

export type Files = Record<string, string | Buffer>;

/** Gives a way to make workspaces that hold some files. They go when the test file ends. */
export function useFileWorlds() {
  const folder = fs.mkdtempSync(`${tmpdir()}/file-tools-`);
  afterAll(() => fs.rmSync(folder, { recursive: true }));
  const shared = depsWith(new Scrubber());
  return (files: Files, config: object = {}, deps: Partial<FileToolDeps> = {}) => {
    const snapshot = makeSnapshot({ config: { agents: { coder: {} }, ...config } });
    const volume = fs.mkdtempSync(`${folder}/volume-`);
    const agent = toolCaller([bindPack(filePack, { ...shared, ...deps })], { volume, snapshot });
    const { root } = agent.workspace;
    fs.mkdirSync(root, { recursive: true });
    for (const [path, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(`${root}/${path}`), { recursive: true });
      fs.writeFileSync(`${root}/${path}`, content);
    }
    const saved = (encoding: BufferEncoding = 'utf8'): Files =>
      Object.fromEntries(
        (fs.readdirSync(root, { recursive: true }) as string[])
          .filter((path) => !path.startsWith('.git/') && fs.lstatSync(`${root}/${path}`).isFile())
          .map((path) => [path, fs.readFileSync(`${root}/${path}`, encoding)]),
      );
    return { ...agent, root, volume, saved };
  };
}
