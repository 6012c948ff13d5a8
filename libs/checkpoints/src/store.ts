import { randomUUID } from 'node:crypto';

import type { FileChanges } from '#contracts';
import { CHECKPOINTS_SUFFIX, ENTRY_BYTES, ignoring, volumeAt, Workspace } from '#workspace';

import type { Entry } from './entry.ts';
import { type Io, ioOf } from './io.ts';
import { Objects } from './objects.ts';

const MIB = 1024 ** 2;
/** No agent can delete a checkpoint, so they take only a part of its quota, and of what its files leave. */
const QUOTA_SHARE = 1 / 4;
const SPARE_SHARE = 1 / 2;
/** With less than this to spare, the room is measured and not estimated. */
const EXACT_BELOW_BYTES = 64 * MIB;
const GIT_FILES = {
  HEAD: 'ref: refs/heads/main\n',
  config:
    '[core]\n\trepositoryformatversion = 1\n\tbare = true\n[extensions]\n\tobjectformat = sha256\n',
};

/** A file that a call named beforehand. */
export interface NamedFile {
  path: string;
  before?: Entry;
  after?: Entry;
  /** The path, or the first folder on it, that did not exist. */
  missing?: string;
}

export interface Checkpoint {
  /** Its place among the workspace's. */
  number: number;
  callId: string;
  tool: string;
  takenAtMs: number;
  /** The call's mark, which is there while it runs. */
  turn: string;
  /** The whole workspace, before the call and after it. */
  before?: string;
  after?: string;
  files?: NamedFile[];
  /** The number of the first checkpoint that was taken after the call had ended. */
  endedBefore?: number;
  changes?: FileChanges;
  /** Why nothing was saved. */
  missed?: string;
}

export interface Tally {
  /** Changes whenever objects may have gone. */
  era: string;
  /** Calls up to this time may have had checkpoints that are gone. */
  droppedUpToMs: number;
  prunedBytes: number;
  bytes: number;
  /** Additions since it was pruned. */
  lineCount: number;
}

/** The folder beside a workspace, which no sandbox is given: a bare git repository, and the checkpoints in it. */
export class Store {
  readonly folder: string;
  readonly io: Io;
  readonly objects: Objects;

  constructor(readonly workspace: Workspace) {
    this.folder = workspace.root + CHECKPOINTS_SUFFIX;
    this.io = ioOf(workspace.volumeRoot);
    this.objects = new Objects(this.io, `${this.folder}/objects`, () =>
      workspace.quota.spender(workspace.root),
    );
  }

  /** Turns come last, since a store that has them is taken to be whole. */
  async create(): Promise<void> {
    const { io, folder } = this;
    await io.mkdir(this.workspace.root, { recursive: true });
    for (const name of ['objects', 'refs', 'calls'])
      await io.mkdir(`${folder}/${name}`, { recursive: true, mode: 0o700 });
    for (const [name, text] of Object.entries(GIT_FILES))
      await io.writeFile(`${folder}/${name}`, text);
    await io.appendFile(`${folder}/tally`, `${randomUUID()} 0 0\n`);
    await io.mkdir(`${folder}/turns`, { recursive: true });
  }

  /** The file's first line is what the last pruning left. Each other is what someone has added. */
  async tally(): Promise<Tally> {
    const [head = '', ...lines] = ((await this.readText('tally')) ?? '').split('\n');
    const [era = '', droppedUpToMs = 0, prunedBytes = 0] = head.split(' ');
    const bytes = lines.reduce((sum, line) => sum + (Number(line) || 0), Number(prunedBytes));
    return {
      era,
      droppedUpToMs: Number(droppedUpToMs),
      prunedBytes: Number(prunedBytes),
      bytes,
      lineCount: lines.length,
    };
  }

  async tallyAdded(): Promise<void> {
    const { addedBytes } = this.objects;
    this.objects.addedBytes = 0;
    if (addedBytes > 0) await this.io.appendFile(`${this.folder}/tally`, `${addedBytes}\n`);
  }

  startEra(droppedUpToMs: number, bytes: number): Promise<void> {
    return this.replace('tally', `${randomUUID()} ${droppedUpToMs} ${bytes}\n`);
  }

  /** The most that the store may hold. A full `team/` has no bearing on it. */
  async budgetBytes(heldBytes: number): Promise<number> {
    const { limits } = this.workspace;
    const shareBytes = Math.min(limits.disk_mb, limits.workspace_disk_mb) * MIB * QUOTA_SHARE;
    const leftBytes = await this.leftBytes(
      Math.min(heldBytes + EXACT_BELOW_BYTES, shareBytes / SPARE_SHARE),
    );
    return Math.max(0, Math.min(shareBytes, (heldBytes + leftBytes) * SPARE_SHARE));
  }

  async leftBytes(wantedBytes: number): Promise<number> {
    const { volumeRoot, location, limits } = this.workspace;
    const own = new Workspace(volumeRoot, { ...location, team_folder: '' }, limits);
    const { left } = await own.quota.room({ bytes: wantedBytes, entries: 1 });
    return Math.min(left.bytes, left.entries * ENTRY_BYTES);
  }

  /** Oldest first. */
  async numbers(): Promise<number[]> {
    const names = await this.io.readdir(`${this.folder}/calls`).catch(ignoring('ENOENT'));
    return (names ?? [])
      .map(Number)
      .filter(Number.isInteger)
      .sort((one, other) => one - other);
  }

  /** Undefined for one that is being written, or whose writer died at it. */
  async read(number: number): Promise<Checkpoint | undefined> {
    const lines = ((await this.readText(`calls/${number}`)) ?? '').split('\n').slice(0, -1);
    const parts = lines.map((line) => JSON.parse(line) as Partial<Checkpoint>);
    return parts.length > 0 ? (Object.assign({}, ...parts) as Checkpoint) : undefined;
  }

  /** Takes the first free number from `first` on, so that all replicas agree on the order. */
  async add(checkpoint: Omit<Checkpoint, 'number'>, first: number): Promise<Checkpoint> {
    for (let number = first; ; number += 1) {
      const added = { ...checkpoint, number };
      const writing = this.io.writeFile(
        `${this.folder}/calls/${number}`,
        `${JSON.stringify(added)}\n`,
        { flag: 'wx' },
      );
      if (!(await writing.then(() => true, ignoring('EEXIST')))) continue;
      this.objects.addedBytes += ENTRY_BYTES;
      return added;
    }
  }

  /** What was learned afterwards is a line of its own, since replacing a file makes ext4 flush it. */
  async amend(checkpoint: Checkpoint, more: Partial<Checkpoint>): Promise<void> {
    Object.assign(checkpoint, more);
    const line = `${JSON.stringify(more)}\n`;
    await this.io.appendFile(`${this.folder}/calls/${checkpoint.number}`, line);
    this.objects.addedBytes += Math.floor(line.length / ENTRY_BYTES) * ENTRY_BYTES;
  }

  readText(name: string): Promise<string | undefined> {
    return this.io.readFile(`${this.folder}/${name}`, 'utf8').catch(ignoring('ENOENT'));
  }

  async has(name: string): Promise<boolean> {
    const { disk } = volumeAt(this.workspace.volumeRoot);
    return (await disk.find(`${this.folder}/${name}`)) !== undefined;
  }

  async replace(name: string, text: string): Promise<void> {
    const draft = `${this.folder}/draft-${randomUUID()}`;
    await this.io.writeFile(draft, text);
    await this.io.rename(draft, `${this.folder}/${name}`);
  }

  remove(name: string): Promise<void> {
    return this.io.unlink(`${this.folder}/${name}`).catch(ignoring('ENOENT'));
  }
}
