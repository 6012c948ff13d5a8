import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from '@jest/globals';
import { KIB, limitsOf, list, MIB, text } from './limit.ts';
import type { Stage } from './stage.ts';

export function fileLimits(stage: Stage) {
  /** A caller, and its workspace's folder. */
  async function withFolder() {
    const [caller, name] = [stage.fresh(), randomUUID()];
    const volume = stage.plane.env.TOOLPLANE_WORKSPACE_ROOT;
    await caller.call('write_file', { path: name, content: 'a', deliver: false });
    const find = (folder: string): string[] =>
      fs.existsSync(path.join(folder, name))
        ? [folder]
        : fs
            .readdirSync(folder, { withFileTypes: true })
            .flatMap((entry) => (entry.isDirectory() ? find(path.join(folder, entry.name)) : []));
    return { caller, name, folder: find(volume)[0]! };
  }
  const write = (file: string) => stage.call('write_file', { path: file, content: 'a' });

  const { atMost, cutAt } = limitsOf('files.md');
  atMost('4,096 characters', 4 * KIB, /4096/, (n) => write(`.${'/'.repeat(n - 2)}a`));
  atMost('128 names', 128, /more than 128/, (n) => write(`${'d/'.repeat(n - 1)}a`));
  atMost('40 links', 40, /loop/, async (n) => {
    const { caller, name, folder } = await withFolder();
    list(n, (at) => fs.symlinkSync(at === 0 ? name : `link${at}`, `${folder}/link${at + 1}`));
    return caller.call('read_file', { path: `link${n}` });
  });
  cutAt('50,000 characters', 50_000, async (n) => {
    const caller = stage.fresh();
    await stage.upload(caller, 'a', '~'.repeat(n));
    return (await caller.call('read_file', { path: 'a' })).for_llm.match(/~/g).length;
  });
  cutAt('1,000 entries', 1_000, async (n) => {
    const { caller, folder } = await withFolder();
    fs.mkdirSync(`${folder}/many`);
    list(n, (index) => fs.writeFileSync(`${folder}/many/${index}`, ''));
    return (await caller.call('list_files', { path: 'many' })).for_llm.match(/\[FILE\]/g).length;
  });
  atMost('16 MiB', 16 * MIB, /^too_large|16777216|16 MiB/, async (n) => {
    const { caller, folder } = await withFolder();
    fs.writeFileSync(`${folder}/large`, Buffer.alloc(n, `${'-'.repeat(99)}\n`).fill('a', 0, 1));
    return caller.call('edit', { path: 'large', old_string: 'a', new_string: 'b' });
  });

  const media = limitsOf('web.md');
  for (const [tool, size, start] of [
    ['read_image', 10, '\xff\xd8\xff\xe0'],
    ['read_document', 20, '%PDF-1.4\n'],
    ['read_audio', 50, 'RIFF\0\0\0\0WAVEfmt '],
    ['read_video', 2_000, '\0\0\0\x18ftypmp42'],
  ] as const) {
    media.atMost('10, 20, 50, 2,000 MiB', size * MIB, /^too_large/, async (n) => {
      const { caller, folder } = await withFolder();
      fs.writeFileSync(`${folder}/sparse`, start, 'latin1');
      fs.truncateSync(`${folder}/sparse`, n);
      const result = await caller.call(tool, { path: 'sparse', prompt: text(1) });
      if (result.error.code === 'too_large') return result;
      // A file that is taken gets as far as the providers, of which none is set up.
      return expect(result.error.message).toMatch(/gemini/);
    });
  }
}
