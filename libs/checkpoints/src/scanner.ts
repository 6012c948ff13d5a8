import fs, { type Stats } from 'node:fs';
import { posix } from 'node:path';

import { Pacer } from '#concurrency';
import type { UndoConfig } from '#config';
import { Fault } from '#contracts';
import {
  anchorOf,
  ENTRY_BYTES,
  hasAllNamesUnder,
  ignoring,
  OPEN_FOLDER,
  OpenFile,
  SKILLS_FOLDER,
  TEAM_FOLDER,
  volumeAt,
  type Workspace,
} from '#workspace';

import {
  type Entry,
  ignoredFolder,
  isFolder,
  isSame,
  PERMISSIONS,
  type Reason,
  uncovered,
} from './entry.ts';
import { heldPath, type Io, openInPlace, systemPath, withPermissions } from './io.ts';
import type { Objects } from './objects.ts';

const ENTRIES_MAX = 200_000;
const DEPTH_MAX = 128;
export const SCAN_MS_MAX = 30_000;
const LINK_SEARCHES_MAX = 16;
const MIB = 1024 ** 2;
/** Of files that seem not to fit, this much is read anyway: they may pack well, or be saved already. */
const HOPEFUL_BYTES_MAX = 8 * MIB;
const { S_IFDIR, S_IFLNK, S_IFREG, S_IRUSR, S_IXUSR } = fs.constants;
const NOT_ASCII = /[\x80-\xff]/;
const MAY_BE_ABSENT = { throwIfNoEntry: false };
const GONE = ['ENOENT', 'ENOTDIR'];
const UNREADABLE = ['EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG', 'EINVAL', 'ENXIO', 'ESTALE'];
/** Never to be trusted, so that the next scan looks again. */
const UNSETTLED = -1;

/** What a scan saw of an entry. While its inode and change time stay, it is not read again. */
export interface Seen extends Entry {
  name: string;
  inode: number;
  changedMs: number;
  inside?: Seen[];
}

export const unseen = (name: string): Seen => ({
  name,
  mode: 0,
  id: '',
  inode: 0,
  changedMs: UNSETTLED,
});

export interface ScanSetting {
  workspace: Workspace;
  config: UndoConfig;
  io: Io;
  objects: Objects;
  /** The volume's own time at the start. What changed in that same tick may change again unseen. */
  startMs: number;
  /** Objects may have gone since the last scan. */
  isDoubtful?: boolean;
  signal?: AbortSignal;
  /** When to give up, by `performance.now`. */
  endMs?: number;
}

export const tooSlow = (): Fault =>
  new Fault('timeout', 'reading the files took too long. The next try goes on from there');

/** One pass over a workspace, or over some of its files, that saves whatever is new. It follows no link. */
export class Scanner {
  entryCount = 0;
  readCount = 0;
  /** Files that the quota had no room for. */
  leftOutCount = 0;
  private linkSearches = 0;
  private hopefulBytes = 0;
  private readonly pacer = new Pacer();
  private readonly endMs: number;
  private readonly root: string;
  private readonly ignored: Set<string>;

  constructor(private readonly setting: ScanSetting) {
    this.endMs = setting.endMs ?? performance.now() + SCAN_MS_MAX;
    this.root = heldPath(setting.workspace.root);
    this.ignored = new Set(['.git', ...setting.config.ignore]);
  }

  /** Brings `top` up to date as it goes, so a scan that is cut short is not wasted. */
  async whole(top: Seen): Promise<string> {
    const stats = await this.lstat(this.root);
    if (!stats) return this.setting.objects.putTree([]);
    await this.folder(top, this.root, stats, 0);
    return top.id;
  }

  /** What is at a path with no link in it. For a missing one, also the first name on it that is missing. */
  async one(path: string): Promise<{ entry?: Entry; missing?: string }> {
    const names = path.split('/');
    if (names.slice(0, -1).some((name) => this.ignored.has(name)))
      return { entry: uncovered('ignored') };
    const stats = await this.lstat(`${this.root}/${path}`);
    if (stats) {
      const seen = unseen(posix.basename(path));
      const isThere = await this.update(seen, `${this.root}/${path}`, stats, names.length);
      return isThere ? { entry: { mode: seen.mode, id: seen.id } } : { missing: path };
    }
    while (names.length > 1 && !(await this.lstat(`${this.root}/${names.slice(0, -1).join('/')}`)))
      names.pop();
    return { missing: names.join('/') };
  }

  private lstat(path: string): Promise<Stats | undefined> {
    return this.setting.io.lstat(systemPath(path)).catch(ignoring(...GONE));
  }

  /** False if it has gone meanwhile. */
  private async update(seen: Seen, path: string, stats: Stats, depth: number): Promise<boolean> {
    try {
      if (!stats.isDirectory()) await this.leaf(seen, path, stats);
      else if (this.ignored.has(seen.name)) this.note(seen, stats, ignoredFolder(stats), false);
      else if (depth >= DEPTH_MAX) this.leaveOut(seen, stats, 'unreadable');
      else await this.folder(seen, path, stats, depth);
      return true;
    } catch (error) {
      if (GONE.includes((error as NodeJS.ErrnoException).code ?? '')) return false;
      ignoring(...UNREADABLE)(error);
      this.leaveOut(seen, stats, 'unreadable');
      return true;
    }
  }

  private folder(seen: Seen, path: string, stats: Stats, depth: number): Promise<void> {
    return withPermissions(this.setting.workspace.volumeRoot, path, stats, S_IRUSR | S_IXUSR, () =>
      this.contents(seen, path, stats, depth),
    );
  }

  private async contents(seen: Seen, path: string, stats: Stats, depth: number): Promise<void> {
    const { io, objects, isDoubtful } = this.setting;
    let { id } = seen;
    // If this scan is cut short, the next must not trust the old tree.
    seen.id = '';
    if (!seen.inside || !isCurrent(seen, stats)) {
      const known = new Map(seen.inside?.map((inner) => [inner.name, inner]));
      seen.inside = (await this.namesIn(path)).map((name) => known.get(name) ?? unseen(name));
      id = '';
    }
    const isPlain = !NOT_ASCII.test(path);
    const gone = new Set<Seen>();
    for (const inner of seen.inside) {
      this.entryCount += 1;
      if (this.pacer.isDue) await this.breathe();
      const innerPath = `${path}/${inner.name}`;
      // Most of a scan's time is spent on this line, so it is spared a promise and a buffer.
      const found =
        io.isDirect && isPlain && !NOT_ASCII.test(inner.name)
          ? fs.lstatSync(innerPath, MAY_BE_ABSENT)
          : await this.lstat(innerPath);
      if (found && !inner.inside && isCurrent(inner, found)) {
        if (!isDoubtful || (await objects.has(inner.id))) continue;
      }
      const before = { mode: inner.mode, id: inner.id };
      if (!found || !(await this.update(inner, innerPath, found, depth + 1))) gone.add(inner);
      if (gone.has(inner) || !isSame(before, inner)) id = '';
    }
    const inside = gone.size > 0 ? seen.inside.filter((inner) => !gone.has(inner)) : seen.inside;
    if (!id || isDoubtful) id = await objects.putTree(inside.map((inner) => [inner.name, inner]));
    this.note(seen, stats, { mode: S_IFDIR | (stats.mode & PERMISSIONS), id }, gone.size === 0);
    seen.inside = inside;
  }

  private async namesIn(path: string): Promise<string[]> {
    const { io, workspace } = this.setting;
    const names = await this.within(path, (anchor) => io.readdir(systemPath(anchor), 'latin1'));
    if (path !== this.root) return names;
    // These links are made for commands, and are no part of the agent's work.
    const ours = new Set<string>();
    for (const name of names.filter((each) => each === TEAM_FOLDER || each === SKILLS_FOLDER)) {
      const { disk, root } = volumeAt(workspace.volumeRoot);
      const target = await disk
        .target(`${workspace.root}/${name}`)
        .catch(ignoring('ENOENT', 'EINVAL'));
      if (target?.startsWith(`${root}/`)) ours.add(name);
    }
    return names.filter((name) => !ours.has(name));
  }

  private async leaf(seen: Seen, path: string, stats: Stats): Promise<void> {
    const { objects, config, workspace } = this.setting;
    if (stats.isSymbolicLink()) {
      const target = await this.within(posix.dirname(path), (anchor) =>
        fs.promises.readlink(systemPath(`${anchor}/${seen.name}`), 'buffer'),
      );
      return this.note(seen, stats, { mode: S_IFLNK, id: await objects.put('blob', target) });
    }
    if (!stats.isFile()) return this.leaveOut(seen, stats, 'special');
    if (stats.size > config.max_file_mb * MIB) return this.leaveOut(seen, stats, 'large');
    if (stats.size >= objects.roomBytes) {
      this.hopefulBytes += Math.max(stats.size, ENTRY_BYTES);
      if (this.hopefulBytes > HOPEFUL_BYTES_MAX) return this.leaveOut(seen, stats, 'room');
    }
    const { disk } = volumeAt(workspace.volumeRoot);
    const descriptor = await withPermissions(workspace.volumeRoot, path, stats, S_IRUSR, () =>
      openInPlace(workspace.volumeRoot, path),
    );
    try {
      const opened = await disk.stat(descriptor);
      if (!opened.isFile() || opened.size > config.max_file_mb * MIB)
        return this.leaveOut(seen, opened, 'unreadable');
      if (opened.nlink > 1 && !(await this.isOnlyOurs(descriptor)))
        return this.leaveOut(seen, opened, 'linked');
      const id = await objects.putIfFits(
        'blob',
        await new OpenFile(disk, descriptor, opened).read(0, opened.size),
      );
      if (!id) return this.leaveOut(seen, opened, 'room');
      this.readCount += 1;
      this.note(seen, opened, { mode: S_IFREG | (opened.mode & PERMISSIONS), id });
    } finally {
      await disk.close(descriptor);
    }
  }

  private async isOnlyOurs(descriptor: number): Promise<boolean> {
    if ((this.linkSearches += 1) > LINK_SEARCHES_MAX) return false;
    return hasAllNamesUnder(this.setting.workspace.root, descriptor);
  }

  private async within<Value>(
    folder: string,
    use: (anchor: string) => Promise<Value>,
  ): Promise<Value> {
    const { volumeRoot } = this.setting.workspace;
    const descriptor = await openInPlace(volumeRoot, folder, OPEN_FOLDER);
    try {
      return await use(anchorOf(descriptor, folder));
    } finally {
      await volumeAt(volumeRoot).disk.close(descriptor);
    }
  }

  /** Room and settings change while a file does not, so it is looked at again. Its links are not. */
  private leaveOut(seen: Seen, stats: Stats, reason: Reason): void {
    if (reason === 'room') this.leftOutCount += 1;
    const entry = uncovered(reason, `${stats.ino} ${stats.size} ${stats.mtimeMs}`);
    this.note(seen, stats, entry, reason === 'linked');
  }

  private note(seen: Seen, stats: Stats, entry: Entry, isLasting = true): void {
    seen.mode = entry.mode;
    seen.id = entry.id;
    seen.inode = stats.ino;
    seen.changedMs = isLasting && stats.ctimeMs < this.setting.startMs ? stats.ctimeMs : UNSETTLED;
    if (!isFolder(entry)) seen.inside = undefined;
  }

  private async breathe(): Promise<void> {
    await this.pacer.pace();
    this.setting.signal?.throwIfAborted();
    if (this.entryCount > ENTRIES_MAX)
      throw new Fault('too_large', `the workspace has over ${ENTRIES_MAX} files`);
    if (performance.now() > this.endMs) throw tooSlow();
  }
}

/** No command can set a change time, as it can the time of writing. */
const isCurrent = (seen: Seen, stats: Stats): boolean =>
  seen.changedMs === stats.ctimeMs && seen.inode === stats.ino;
