import { randomUUID } from 'node:crypto';
import { mkdir, open, readFile, rename, rm, unlink, writeFile } from 'node:fs/promises';

import { namesIn, volumeAt } from './disk.ts';
import { ignoring } from './faults.ts';

const SUFFIX = '.sandbox';
/** A full disk must not stop the command that would free it. */
const NO_ROOM = ['ENOSPC', 'EDQUOT'];
const ATTEMPTS_MAX = 5;

/**
 * Says which replica has a workspace's sandbox: a folder beside the workspace, with one file that is
 * named after the replica. Each change is one rename, so of two rivals exactly one wins. The file
 * holds what the agent must be told if that replica goes.
 */
export class SandboxClaim {
  private readonly folder: string;
  private readonly file: string;

  constructor(
    private readonly volumeRoot: string,
    readonly workspaceRoot: string,
    private readonly replica: string,
  ) {
    this.folder = workspaceRoot + SUFFIX;
    this.file = `${this.folder}/${replica}`;
  }

  async holder(): Promise<string | undefined> {
    return (await volumeAt(this.volumeRoot).disk.names(this.folder).catch(ignoring('ENOENT')))?.[0];
  }

  /** Takes it if it is free or `gone` has it, and returns who has it then. */
  async take(gone?: string): Promise<string> {
    for (let attempt = 0; attempt < ATTEMPTS_MAX; attempt += 1) {
      const holder = await this.holder();
      if (holder === this.replica || (holder && holder !== gone)) return holder;
      if (holder)
        await rename(`${this.folder}/${holder}`, this.file).catch(ignoring('ENOENT', ...NO_ROOM));
      else await this.create().catch(ignoring('ENOTEMPTY', 'EEXIST', ...NO_ROOM));
    }
    return this.replica;
  }

  async readNote(): Promise<string> {
    return (await readFile(this.file, 'utf8').catch(ignoring('ENOENT')))?.trimEnd() ?? '';
  }

  /**
   * Says whether it was written. It makes no file, so it cannot bring back a claim that has passed
   * to another. It writes over the old note, which so is lost neither to a full disk nor to a crash.
   */
  async writeNote(note: string): Promise<boolean> {
    const file = await open(this.file, 'r+').catch(ignoring('ENOENT'));
    if (!file) return false;
    try {
      await file.writeFile(note.padEnd((await file.stat()).size));
      await file.truncate(Buffer.byteLength(note));
      return true;
    } catch (error) {
      ignoring(...NO_ROOM)(error);
      return false;
    } finally {
      await file.close();
    }
  }

  async release(): Promise<void> {
    await unlink(this.file).catch(ignoring('ENOENT'));
  }

  private async create(): Promise<void> {
    const draft = `${this.folder}-${randomUUID()}`;
    await mkdir(draft, { recursive: true });
    try {
      await writeFile(`${draft}/${this.replica}`, '');
      await rename(draft, this.folder);
    } catch (error) {
      await rm(draft, { recursive: true, force: true });
      throw error;
    }
  }
}

/** The replicas that have a sandbox of a user's folder, or with `depth` 2 of a tenant's. */
export async function sandboxHolders(
  volumeRoot: string,
  folder: string,
  depth: 1 | 2,
): Promise<Set<string>> {
  const holders = new Set<string>();
  const path = `${volumeAt(volumeRoot).root}/${folder}`;
  for (const name of await namesIn(path)) {
    const found =
      depth === 2
        ? await sandboxHolders(volumeRoot, `${folder}/${name}`, 1)
        : name.endsWith(SUFFIX) && (await namesIn(`${path}/${name}`));
    for (const holder of found || []) holders.add(holder);
  }
  return holders;
}
