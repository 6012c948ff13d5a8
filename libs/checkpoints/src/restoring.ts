import type fs from 'node:fs';
import { chmod, lchown, mkdir, rename, rmdir, symlink, unlink, writeFile } from 'node:fs/promises';
import { posix } from 'node:path';

import { Pacer } from '#concurrency';
import type { UncoveredPath } from '#contracts';
import {
  ENTRY_BYTES,
  explain,
  ignoring,
  noRoom,
  OPEN_FOLDER,
  removeTree,
  spaceAt,
} from '#workspace';

import {
  type Entry,
  folderEntry,
  ignoredFolder,
  isFolder,
  isLink,
  joined,
  PERMISSIONS,
  reasonOf,
  wordsFor,
} from './entry.ts';
import { heldPath, holding, MODE_BITS, shownPath, systemPath } from './io.ts';
import { type Objects, storedSize } from './objects.ts';
import type { Store } from './store.ts';
import { between, type Difference, pathShownOf } from './trees.ts';

const OWNER_MAY_CHANGE = 0o700;

export interface Plan {
  steps: Difference[];
  notCovered: UncoveredPath[];
}

async function* uncoveredIn(
  objects: Objects,
  folder: Entry,
  path = '',
): AsyncGenerator<Difference> {
  for (const [name, entry] of await objects.treeOf(folder)) {
    if (reasonOf(entry)) yield { path: joined(path, name), from: entry };
    else if (isFolder(entry)) yield* uncoveredIn(objects, entry, joined(path, name));
  }
}

/**
 * Ignored folders that have got another name since, as by `mv .git old`, with the names that they
 * had. What they hold looks new, but is the only copy.
 */
async function renamedIgnored(
  { objects, io, workspace }: Store,
  differences: Difference[],
  wanted: string,
): Promise<Map<string, string>> {
  const oldPaths = new Map<string | undefined, string>();
  for await (const { path, from } of uncoveredIn(objects, folderEntry(wanted)))
    if (reasonOf(from) === 'ignored') oldPaths.set(from?.id, path);
  const renamed = new Map<string, string>();
  if (oldPaths.size === 0) return renamed;
  const folders = new Set(
    differences.flatMap(({ path, from }) => (from ? [path, ...foldersAbove(path)] : [])),
  );
  const pacer = new Pacer();
  for (const path of folders) {
    await pacer.pace();
    const stats = await io
      .lstat(systemPath(`${heldPath(workspace.root)}/${path}`))
      .catch(() => undefined);
    const oldPath = stats?.isDirectory() && oldPaths.get(ignoredFolder(stats).id);
    if (oldPath && oldPath !== path) renamed.set(path, oldPath);
  }
  return renamed;
}

const foldersAbove = (path: string): string[] =>
  path.includes('/') ? [posix.dirname(path), ...foldersAbove(posix.dirname(path))] : [];

/** What either tree does not cover stays as it is, and so do the folders that hold it. */
export async function planOf(store: Store, now: string, wanted: string): Promise<Plan> {
  const { objects } = store;
  const differences = await between(objects, now, wanted);
  const renamed = await renamedIgnored(store, differences, wanted);
  const steps: Difference[] = [];
  const left = new Map<string, string>();
  const staying = new Set([...renamed.keys()].flatMap(foldersAbove));
  for (const [path, oldPath] of renamed)
    left.set(`${shownPath(path)}/`, `it is the ignored folder ${shownPath(oldPath)}, renamed`);
  const leave = (difference: Difference): boolean => {
    const reason = reasonOf(difference.to) ?? reasonOf(difference.from);
    const gone = difference.from ? '' : ', and is gone';
    if (reason) left.set(pathShownOf(difference), wordsFor(reason) + gone);
    return reason !== undefined;
  };
  for (const difference of differences) {
    const { path, from, to } = difference;
    if ([path, ...foldersAbove(path)].some((each) => renamed.has(each))) continue;
    if (leave(difference)) {
      if (from) for (const each of [path, ...foldersAbove(path)]) staying.add(each);
    } else if (!staying.has(path)) steps.push(difference);
    else if (to)
      left.set(shownPath(path), 'a folder that holds something not covered is in its place');
  }
  for await (const difference of uncoveredIn(objects, folderEntry(now))) leave(difference);
  return { steps, notCovered: [...left].map(([path, reason]) => ({ path, reason })) };
}

/** Makes a plan's steps. Every file is written aside, and so checked, before the first takes its place. */
export class Restorer {
  private readonly staging: string;
  private readonly root: string;
  private readonly opened = new Set<string>();
  private readonly toClose = new Map<string, number>();

  constructor(
    private readonly store: Store,
    private readonly steps: Difference[],
  ) {
    this.staging = `${store.folder}/staged`;
    this.root = heldPath(store.workspace.root);
  }

  /** Changes nothing in the workspace. `leftBytes` is by how much it may grow. */
  async stage(leftBytes: number, signal?: AbortSignal): Promise<void> {
    await this.discard();
    await mkdir(this.staging);
    let roomBytes = Math.max(0, leftBytes);
    for (const { path, from } of this.steps) {
      const stats =
        from &&
        (await this.store.io.lstat(systemPath(`${this.root}/${path}`)).catch(() => undefined));
      if (stats) roomBytes += Math.max(storedSize(stats.size), ENTRY_BYTES);
    }
    for (const [index, { to }] of this.steps.entries()) {
      if (!to) continue;
      signal?.throwIfAborted();
      const content = isFolder(to) ? undefined : await this.store.objects.get(to.id);
      const bytes = Math.max(storedSize(content?.length ?? 0), ENTRY_BYTES);
      roomBytes -= bytes;
      if (roomBytes < 0 || bytes > (await spaceAt(this.store.workspace.volumeRoot)).room.bytes) {
        throw noRoom('The files do not fit in the quota or on the disk', 'nothing was restored');
      }
      const draft = `${this.staging}/${index}`;
      if (!content) continue;
      if (isLink(to)) await symlink(content, draft);
      else await writeFile(draft, content).then(() => chmod(draft, to.mode & PERMISSIONS));
    }
  }

  /** `fence` is called before each step, and throws to stop. */
  async publish(fence: () => Promise<void>): Promise<void> {
    // The workspace's own folder stays open: no checkpoint has its mode, and no call works without it.
    await this.open('.');
    this.toClose.delete('.');
    for (const [index, step] of this.steps.entries()) {
      await fence();
      await this.make(step, `${this.staging}/${index}`).catch((error: unknown) => {
        throw explain(error, shownPath(step.path));
      });
    }
    const innerFirst = [...this.toClose].sort(([one], [other]) => other.length - one.length);
    for (const [path, mode] of innerFirst) {
      await fence();
      await this.inFolder(path, (anchor) => chmod(systemPath(anchor), mode));
    }
  }

  discard(): Promise<void> {
    return removeTree(this.staging);
  }

  private async make({ path, from, to }: Difference, draft: string): Promise<void> {
    for (const folder of foldersAbove(path).toReversed()) await this.open(folder);
    if (!(isFolder(from) && to)) {
      await this.inFolder(posix.dirname(path), async (anchor, { uid, gid }) => {
        const target = systemPath(`${anchor}/${posix.basename(path)}`);
        if (!to) return isFolder(from) ? rmdir(target) : unlink(target);
        await (isFolder(to) ? mkdir(target) : rename(draft, target));
        // A container may work as another user than this service.
        if (uid !== process.getuid?.())
          await lchown(target, uid, gid).catch(ignoring('EPERM', 'EINVAL'));
      });
    }
    this.toClose.delete(path);
    if (to && isFolder(to)) await this.open(path, to.mode & PERMISSIONS);
  }

  /** Lets the steps work in a folder. It has `permissions`, or else its own, once they are made. */
  private async open(path: string, permissions?: number): Promise<void> {
    if (permissions === undefined && this.opened.has(path)) return;
    await this.inFolder(path, async (anchor, stats) => {
      const mode = stats.mode & MODE_BITS;
      const wanted = permissions === undefined ? mode : (mode & ~PERMISSIONS) | permissions;
      const working = wanted | OWNER_MAY_CHANGE;
      if (working !== mode) await chmod(systemPath(anchor), working);
      if (working !== wanted) this.toClose.set(path, wanted);
    });
    this.opened.add(path);
  }

  private inFolder(
    path: string,
    use: (anchor: string, stats: fs.Stats) => Promise<void>,
  ): Promise<void> {
    return holding(this.store.workspace.volumeRoot, posix.join(this.root, path), use, OPEN_FOLDER);
  }
}
