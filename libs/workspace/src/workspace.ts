import fs, { type Stats } from 'node:fs';
import { opendir, unlink } from 'node:fs/promises';
import { posix } from 'node:path';
import { Readable } from 'node:stream';

import { appendWhole, replacedDuringAppend } from './append.ts';
import { type CommandMark, commandsNear } from './command-marks.ts';
import { type DiskLimits, DiskQuota, type Spend } from './disk-quota.ts';
import { anchorOf, type Disk, OPEN_FILE, OPEN_FOLDER, volumeAt } from './disk.ts';
import { cannotUse, explain, ignoring, missing, outside, oversize } from './faults.ts';
import { type FolderContents, readFolderContents } from './folder-contents.ts';
import { type FolderPage, type PageRequest, readFolderPage } from './folder-page.ts';
import { hasAllNamesUnder } from './hard-links.ts';
import { inspect, requireFile } from './inspect.ts';
import { keptIdOf, originalOf } from './kept-path.ts';
import type { WorkspaceLocation } from './location.ts';
import { missingFrom } from './near-names.ts';
import { OpenFile } from './open-file.ts';
import { below, normalisePath, TEAM_FOLDER } from './path.ts';
import { linkRoots, makeRoots, rootsSeenIn } from './roots.ts';
import { type FileContent, StagedFile, takeDrafts, type WriteOptions } from './staged-write.ts';
import { storedBytesOf } from './usage.ts';
import { fromAbsolute, Walk } from './walk.ts';

const PATH_LENGTH_MAX = 4096;
const LOCATION_PATTERN = /^[\w-]+(\/[\w-]+)*$/;
const OPEN_TO_APPEND = OPEN_FILE | fs.constants.O_WRONLY | fs.constants.O_APPEND;

export interface FileInfo {
  /** Relative to the workspace, with links resolved. */
  path: string;
  kind: 'file' | 'folder';
  size: number;
  executable: boolean;
  /** The permissions. */
  mode: number;
  modifiedAt: Date;
  /** Changes when another file takes this one's place. */
  inode: number;
}

/**
 * The files of one tenant, agent and user. Every method takes paths as an agent wrote them, and
 * throws a `tool_failed` Fault for one that is missing, leads outside or is not a regular file.
 */
export class Workspace {
  readonly root: string;
  /** Seen as `team/`. */
  readonly teamRoot?: string;
  /** Seen as `.skills/`, and only to be read. */
  readonly skillsRoot: string;
  private readonly disk: Disk;

  constructor(
    readonly volumeRoot: string,
    readonly location: WorkspaceLocation,
    readonly limits: DiskLimits = { disk_mb: Infinity, workspace_disk_mb: Infinity },
  ) {
    const { folder, team_folder } = location;
    if (!LOCATION_PATTERN.test(folder) || !LOCATION_PATTERN.test(team_folder || folder)) {
      throw new Error('A workspace location must come from locateWorkspace.');
    }
    const volume = volumeAt(volumeRoot);
    this.disk = volume.disk;
    this.root = `${volume.root}/${folder}`;
    this.skillsRoot = `${this.root}.skills`;
    if (team_folder) this.teamRoot = `${volume.root}/${team_folder}`;
  }

  get quota(): DiskQuota {
    const [tenantFolder = ''] = this.location.folder.split('/');
    const { root, teamRoot } = this;
    return new DiskQuota(this.volumeRoot, { root, teamRoot, tenantFolder }, this.limits);
  }

  /** Makes the roots, and the links by which a process finds `team/` and `.skills/`. */
  ensure(): Promise<void> {
    return linkRoots(this, volumeAt(this.volumeRoot).root);
  }

  /**
   * The path as rules see it. It is as `relative`, but one that is refused keeps a spelling that
   * leads outside, and a kept copy counts as the file that it was made of.
   */
  normalise(path: string): string {
    const inside = path.startsWith('/') ? this.fromHostPath(posix.normalize(path)) : path;
    return originalOf(normalisePath(inside ?? path, this.root));
  }

  /** The path's one spelling relative to the workspace, without a look at the disk. */
  relative(path: string): string {
    if (path.includes('\0')) throw cannotUse(JSON.stringify(path), 'it holds a NUL character');
    if (path.length > PATH_LENGTH_MAX) {
      throw cannotUse('that path', `it is longer than ${PATH_LENGTH_MAX} characters`);
    }
    const inside = path.startsWith('/') ? this.fromHostPath(posix.normalize(path)) : path;
    if (inside === undefined) throw outside(path);
    const normal = normalisePath(inside);
    if (below('..', normal) !== undefined) throw outside(path);
    return normal;
  }

  /** Where the path leads once links are resolved, whether or not a file is there yet. */
  resolve(path: string): Promise<string> {
    return this.walk(path, async (walk) => {
      await inspect(walk);
      return walk.resolved;
    });
  }

  /** The same for every spelling of a file, in every workspace and process that sees it. */
  async lockKey(path: string): Promise<string> {
    const resolved = await this.resolve(path);
    const { folder, team_folder } = this.location;
    const isShared = team_folder !== '' && below(TEAM_FOLDER, resolved) !== undefined;
    // Some file systems ignore case and Unicode form.
    return `${isShared ? team_folder : folder}/${resolved.normalize().toLowerCase()}`;
  }

  stat(path: string): Promise<FileInfo | undefined> {
    return this.walk(path, async (walk) => {
      const stats = await inspect(walk);
      if (!stats) return undefined;
      if (!stats.isDirectory()) requireFile(path, stats);
      const kind = stats.isFile() ? 'file' : 'folder';
      const executable = (stats.mode & 0o100) !== 0;
      const { size, mtime: modifiedAt, ino: inode } = stats;
      return {
        path: walk.resolved,
        kind,
        size,
        executable,
        mode: stats.mode & 0o777,
        modifiedAt,
        inode,
      };
    });
  }

  /** An existing folder to start a process in. */
  async workingDirectory(path = '.'): Promise<{ absolute: string; relative: string }> {
    await this.ensure();
    return this.walk(path, async (walk) => {
      if (!(await inspect(walk))?.isDirectory()) throw cannotUse(path, 'there is no such folder');
      this.refuseKept(path, walk);
      return { absolute: this.absoluteOf(walk), relative: walk.resolved };
    });
  }

  /** Gives undefined when there is no such file. */
  open(path: string): Promise<OpenFile | undefined> {
    return this.walk(path, async (walk) => {
      const descriptor = await walk.open(OPEN_FILE);
      if (descriptor === undefined) return undefined;
      try {
        return new OpenFile(this.disk, descriptor, await this.admit(path, walk, descriptor));
      } catch (error) {
        await this.disk.close(descriptor);
        throw error;
      }
    });
  }

  /** Read the stream to its end or destroy it: either closes the file. */
  async openRead(path: string): Promise<{ size: number; stream: Readable }> {
    const file = await this.open(path);
    if (!file) throw await missingFrom(this, path);
    const stream = Readable.from(file.chunks(), { objectMode: false });
    stream.once('close', () => void file.close().catch(ignoring('EIO')));
    return { size: file.size, stream };
  }

  /** Throws `too_large` for a file of more than `bytesMax`. */
  async readBytes(path: string, bytesMax: number): Promise<Buffer> {
    const file = await this.open(path);
    if (!file) throw await missingFrom(this, path);
    try {
      if (file.size > bytesMax) throw oversize(path, bytesMax);
      return await file.read(0, file.size);
    } finally {
      await file.close();
    }
  }

  /** Creates or replaces a file, and the folders above it. A reader sees all of it or none. */
  async write(
    path: string,
    content: FileContent,
    options: WriteOptions = {},
  ): Promise<{ path: string; size: number }> {
    const { around = (publish) => publish(), fence, signal } = options;
    const spend = await this.spenderFor(path, { isReplacing: true });
    try {
      const lockKey = fence && (await this.lockKey(path));
      const staged = await StagedFile.create(this.stagingFor(lockKey));
      const publish = async (): Promise<void> => {
        if (lockKey) await staged.fenceOff(lockKey);
        await fence?.();
        await this.walk(path, async (walk) => {
          signal?.throwIfAborted();
          const replaced = await this.inspectToReplace(path, walk, { create: true });
          await staged.moveTo(walk.target, replaced, options.mode);
        });
      };
      try {
        await staged.fill(path, content, options, spend);
        await around(publish);
      } finally {
        await staged.discard();
      }
      return { path: this.relative(path), size: staged.size };
    } catch (error) {
      throw explain(error, path);
    }
  }

  /** Adds to an existing file where it lies, so a command that appends to it too loses nothing. */
  appendInPlace(path: string, bytes: Uint8Array): Promise<void> {
    return this.walk(path, async (walk) => {
      await this.inspectToReplace(path, walk, { create: false });
      const descriptor = await walk.open(OPEN_TO_APPEND);
      if (descriptor === undefined) throw missing(path);
      try {
        this.requireWritable(path, walk);
        const { ino } = await this.admit(path, walk, descriptor);
        const spend = this.quota.spender(walk.area);
        await spend(bytes.length, () => appendWhole(path, descriptor, bytes));
        // A writer that has lost its lock may hold a draft that was made without these bytes.
        await this.fenceOff(path);
        if ((await this.walk(path, inspect))?.ino !== ino) throw replacedDuringAppend(path);
      } finally {
        await this.disk.close(descriptor);
      }
    });
  }

  /** For whoever writes to this path: every byte must go through what it gives. */
  spenderFor(path: string, { isReplacing }: { isReplacing: boolean }): Promise<Spend> {
    return this.walk(path, async (walk) => {
      const stats = await this.inspectToReplace(path, walk, { create: false });
      await makeRoots(this);
      const hasOneName = isReplacing && stats?.nlink === 1;
      return this.quota.spender(walk.area, hasOneName ? storedBytesOf(stats) : 0);
    });
  }

  /** Stops the fenced writes of this file that are about to be published. */
  async fenceOff(path: string): Promise<void> {
    const lockKey = await this.lockKey(path);
    await takeDrafts(this.stagingFor(lockKey), lockKey);
  }

  /** The running commands that could have this file open, on whichever replica. */
  async commandsNear(path: string): Promise<CommandMark[]> {
    // The top needs no walk, which would fail if a command has closed it.
    return commandsNear(this, path === '.' ? path : await this.resolve(path));
  }

  async copyTo(
    other: Workspace,
    path: string,
    { as = this.relative(path), ...options }: WriteOptions & { as?: string } = {},
  ): Promise<{ path: string; size: number }> {
    const { stream } = await this.openRead(path);
    try {
      return await other.write(as, stream, options);
    } finally {
      stream.destroy();
    }
  }

  /** Removes a file, or a link itself. Says whether there was one. */
  remove(path: string): Promise<boolean> {
    return this.walk(path, async (walk) => {
      if (!(await walk.advance())) return false;
      this.requireWritable(path, walk);
      const removed = await unlink(walk.target).then(() => true, ignoring('ENOENT'));
      return removed ?? false;
    });
  }

  /** Gives undefined when there is no such folder. */
  list(path: string, request: PageRequest): Promise<FolderPage | undefined> {
    return this.walk(path, async (walk) => {
      const descriptor = await walk.open(OPEN_FOLDER);
      try {
        const { resolved } = walk;
        const overlay = [...(request.overlay ?? []), ...(await rootsSeenIn(this, resolved))];
        const isRoot = resolved === '.' || (resolved === TEAM_FOLDER && this.teamRoot);
        if (descriptor === undefined && !isRoot && overlay.length === 0) return undefined;
        const anchor = descriptor === undefined ? undefined : anchorOf(descriptor, walk.target);
        return await readFolderPage(anchor, { ...request, overlay });
      } finally {
        if (descriptor !== undefined) await this.disk.close(descriptor);
      }
    });
  }

  /** A whole folder, for a search. A missing one is empty. */
  contentsOf(path: string): Promise<FolderContents> {
    return this.walk(path, async (walk) => {
      const roots = await rootsSeenIn(this, walk.resolved);
      const descriptor = await walk.open(OPEN_FOLDER);
      if (descriptor === undefined) return { entries: roots };
      try {
        // A search has judged the path that it asks for, and no other.
        if (walk.resolved !== path) throw cannotUse(path, 'it was replaced by a link');
        const anchor = anchorOf(descriptor, walk.target);
        const folder = { path, absolute: this.absoluteOf(walk), anchor, descriptor };
        const { entries, place } = await readFolderContents(this.disk, folder);
        const own = entries.filter(({ name }) => !roots.some((root) => root.name === name));
        return { entries: [...own, ...roots], place };
      } finally {
        await this.disk.close(descriptor);
      }
    });
  }

  /** Goes through the first names of a folder, in no order. A missing folder has none. */
  eachName(path: string, countMax: number, visit: (name: string) => void): Promise<void> {
    return this.walk(path, async (walk) => {
      const descriptor = await walk.open(OPEN_FOLDER);
      if (descriptor === undefined) return;
      try {
        let count = 0;
        for await (const { name } of await opendir(anchorOf(descriptor, walk.target))) {
          visit(name);
          if (++count >= countMax) break;
        }
      } finally {
        await this.disk.close(descriptor);
      }
    });
  }

  async hasEntries(path: string): Promise<boolean> {
    let hasAny = false;
    await this.eachName(path, 1, () => (hasAny = true));
    return hasAny;
  }

  private async walk<Value>(path: string, use: (walk: Walk) => Promise<Value>): Promise<Value> {
    const walk = new Walk(this, this.disk, this.relative(path));
    try {
      return await use(walk);
    } catch (error) {
      throw explain(error, path);
    } finally {
      await walk.close();
    }
  }

  private absoluteOf({ area, resolved }: Walk): string {
    return posix.join(area, ...(area === this.root ? [resolved] : resolved.split('/').slice(1)));
  }

  /** Teammates must meet in one folder to fence each other off. */
  private stagingFor(lockKey: string | undefined): string {
    const isShared = this.teamRoot && lockKey?.startsWith(`${this.location.team_folder}/`);
    return `${isShared ? this.teamRoot : this.root}.staging`;
  }

  /** The volume may be known by a name with a link in it, such as /tmp on macOS. */
  private fromHostPath(path: string): string | undefined {
    const inVolume = below(posix.resolve(this.volumeRoot), path);
    return fromAbsolute(this, inVolume ? `${volumeAt(this.volumeRoot).root}/${inVolume}` : path);
  }

  private async admit(path: string, walk: Walk, descriptor: number): Promise<Stats> {
    const stats = await this.disk.stat(descriptor);
    requireFile(path, stats);
    if (stats.nlink > 1 && !(await hasAllNamesUnder(walk.area, descriptor))) {
      throw cannotUse(path, 'it has hard links that may lie outside the workspace. Use a copy');
    }
    return stats;
  }

  private async inspectToReplace(
    path: string,
    walk: Walk,
    { create }: { create: boolean },
  ): Promise<Stats | undefined> {
    if (path.endsWith('/')) throw cannotUse(path, 'it names a folder. Name a file');
    const stats = await inspect(walk, create);
    this.requireWritable(path, walk);
    if (stats) requireFile(path, stats);
    return stats;
  }

  private requireWritable(path: string, walk: Walk): void {
    if (walk.area === this.skillsRoot) {
      throw cannotUse(path, "a skill's files can be read but not changed. Work on a copy");
    }
    this.refuseKept(path, walk);
  }

  private refuseKept(path: string, walk: Walk): void {
    if (!keptIdOf(walk.resolved)) return;
    throw cannotUse(path, 'it holds a file as it was sent, and can only be read');
  }
}
