import { Fault } from '#contracts';
import type { VirtualFiles } from '#file-tools';
import type { FolderEntry } from '#workspace';

import {
  isMemoryPath,
  MEMORY_FOLDER,
  MEMORY_ROOT_FILES,
  type MemoryStore,
} from '../memory/memory-store.ts';
import { type Asker, readerOf } from '../search/search-tool.ts';
import type { Reader } from '../store/scope.ts';
import { type ContextFile, type ContextFileStore, isContextFile } from './context-files-store.ts';

/** Sends context files and memory files to the database instead of the disk. */
export class DatabaseFiles implements VirtualFiles {
  constructor(
    private readonly contextFiles: ContextFileStore,
    private readonly memory: MemoryStore,
  ) {}

  claims(path: string, asker: Asker): boolean {
    return path === MEMORY_FOLDER || isMemoryPath(path) || isContextFile(readerOf(asker), path);
  }

  async read(path: string, asker: Asker): Promise<string | undefined> {
    if (isMemoryPath(path)) return this.memory.read(readerOf(asker), path);
    const files = await this.contextFiles.all(readerOf(asker));
    return files.find(({ name }) => name === path)?.content;
  }

  async update(
    path: string,
    asker: Asker,
    change: (text: string | undefined) => string | Promise<string>,
  ): Promise<void> {
    if (path === MEMORY_FOLDER) {
      throw new Fault('tool_failed', `${path} is a folder. Name a file, such as ${path}/notes.md.`);
    }
    const store = isMemoryPath(path) ? this.memory : this.contextFiles;
    await store.update(readerOf(asker), path, change);
  }

  async list(folder: string, asker: Asker): Promise<FolderEntry[]> {
    const reader = readerOf(asker);
    if (folder === MEMORY_FOLDER || isMemoryPath(folder)) return this.memory.list(reader, folder);
    if (folder !== '.') return [];
    const files = (await this.contextFiles.all(reader)).filter(
      ({ name }) => isContextFile(reader, name) && !isMemoryPath(name),
    );
    const entries = files.map(({ name, content }): FolderEntry => {
      return { name, kind: 'file', size: Buffer.byteLength(content) };
    });
    return [...entries, ...(await this.memory.list(reader, folder))];
  }

  /** What belongs in the agent's prompt. A file that was emptied is left out. */
  async forPrompt(reader: Reader): Promise<ContextFile[]> {
    const memories = MEMORY_ROOT_FILES.map(async (name): Promise<ContextFile> => {
      return { name, content: (await this.memory.read(reader, name)) ?? '', scope: 'user' };
    });
    const [files, rootFiles] = await Promise.all([
      this.contextFiles.all(reader),
      Promise.all(memories),
    ]);
    return [...files, ...rootFiles].filter(({ content }) => content !== '');
  }
}
