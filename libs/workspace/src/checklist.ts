import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';

import { decodeFile } from '#charset';
import { isFault } from '#contracts';

import { explain, ignoring } from './faults.ts';
import { CHECKLIST_FILE } from './path.ts';
import type { Workspace } from './workspace.ts';

export const CHECKLIST_BYTES_MAX = 64 * 1024;
/** The copy that stays after a command has changed the file. */
const KEPT = 'kept';

/**
 * A check-in has tools that a subagent is denied, so a subagent must not steer it. Its commands can
 * write every file, though. So the checklist is copied, out of their reach, while one runs, and the
 * copy stays in force if the file has changed when it ends.
 */
export class Checklist {
  private readonly folder: string;

  constructor(private readonly workspace: Workspace) {
    this.folder = `${workspace.root}.checklist`;
  }

  /** What a check-in is given. */
  async read(): Promise<{ text: string; isAsFile: boolean }> {
    // The file comes first: a command that changed it had its copy made before that.
    const onDisk = await this.onDisk();
    const names = await this.copies();
    // A copy may be renamed meanwhile.
    for (const name of names.length > 0 ? [...names, KEPT] : []) {
      const text = await this.copy(name);
      if (text !== undefined) return { text, isAsFile: text === onDisk };
    }
    return { text: onDisk, isAsFile: true };
  }

  /** Says that the file holds this text at the wish of one who may steer the heartbeat. */
  async approve(text: string): Promise<void> {
    await rm(`${this.folder}/${KEPT}`, { force: true });
    const flag = constants.O_WRONLY | constants.O_TRUNC;
    for (const name of await this.copies()) {
      await writeFile(`${this.folder}/${name}`, text, { flag }).catch(ignoring('ENOENT'));
    }
  }

  async guarding<Value>(subagentCommand: () => Promise<Value>): Promise<Value> {
    const name = randomUUID();
    const path = `${this.folder}/${name}`;
    try {
      const { text } = await this.read();
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      await writeFile(`${path}.draft`, text);
      await rename(`${path}.draft`, path);
    } catch (error) {
      throw explain(error, CHECKLIST_FILE);
    }
    try {
      return await subagentCommand();
    } finally {
      const isUnchanged = (await this.onDisk()) === (await this.copy(name));
      await (isUnchanged ? rm(path) : rename(path, `${this.folder}/${KEPT}`)).catch(
        ignoring('ENOENT'),
      );
    }
  }

  private async onDisk(): Promise<string> {
    try {
      if (!(await this.workspace.stat(CHECKLIST_FILE))) return '';
      const bytes = await this.workspace.readBytes(CHECKLIST_FILE, CHECKLIST_BYTES_MAX);
      return (await decodeFile(bytes)) ?? 'It could not be read. It is not a text file.';
    } catch (error) {
      if (!isFault(error)) throw error;
      return `It could not be read. ${error.message}`;
    }
  }

  private async copies(): Promise<string[]> {
    const names = await readdir(this.folder).catch(ignoring('ENOENT'));
    return (names ?? []).filter((name) => !name.endsWith('.draft'));
  }

  private copy(name: string): Promise<string | undefined> {
    return readFile(`${this.folder}/${name}`, 'utf8').catch(ignoring('ENOENT'));
  }
}
