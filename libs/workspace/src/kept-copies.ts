import { createHash } from 'node:crypto';
import { lstat, utimes } from 'node:fs/promises';
import { posix } from 'node:path';

import { planeTime } from '#concurrency';
import { Fault } from '#contracts';

import { namesIn, volumeAt } from './disk.ts';
import { removeTree } from './erase.ts';
import { ignoring, oversize } from './faults.ts';
import { missingFrom } from './near-names.ts';
import { ATTACHED_SUFFIX, originalOf, SENT_SUFFIX } from './kept-path.ts';
import { tenantFolder } from './location.ts';
import type { OpenFile } from './open-file.ts';
import { measure } from './usage.ts';
import { Workspace } from './workspace.ts';

const ID_LENGTH = 32;
const KEPT_BYTES_MAX = 2 * 1024 ** 3;

export interface KeepOptions {
  /** The workspace that is to read the copy, if not the one that has the file. */
  for?: Workspace;
  /** Whether the whole team may read it. */
  isAttachment?: boolean;
  bytesMax?: number;
}

/**
 * Copies a file to where no agent can change it, and gives the path by which it is read from then
 * on. The same contents under the same name make the same copy.
 */
export async function keepCopy(
  source: Workspace,
  path: string,
  options: KeepOptions = {},
): Promise<{ path: string; size: number }> {
  const { for: reader = source, isAttachment = false, bytesMax = KEPT_BYTES_MAX } = options;
  const file = await source.open(path);
  if (!file) throw await missingFrom(source, path);
  try {
    if (file.size > bytesMax) throw oversize(path, bytesMax);
    const name = originalOf(await source.resolve(path));
    const digest = createHash('sha256').update(`${name}\0`);
    for await (const chunk of file.chunks()) digest.update(chunk);
    const id = digest.digest('hex').slice(0, ID_LENGTH);
    const { store, prefix } = storeOf(reader, isAttachment);
    // A copy that is wanted again is young again, so that no sweep takes it meanwhile.
    const now = new Date(planeTime.nowMs());
    await utimes(`${store.root}/${id}`, now, now).catch(ignoring('ENOENT'));
    if (!(await store.stat(`${id}/${name}`))) {
      await store.write(`${id}/${name}`, unchanged(file, name, id));
    }
    return { path: `${prefix}-${id}/${name}`, size: file.size };
  } finally {
    await file.close();
  }
}

function storeOf(reader: Workspace, isAttachment: boolean): { store: Workspace; prefix: string } {
  const { folder, team_folder } = reader.location;
  // No agent can delete a copy, so copies count for the tenant alone.
  const limits = { disk_mb: reader.limits.disk_mb, workspace_disk_mb: Infinity };
  const at = (place: string): Workspace =>
    new Workspace(reader.volumeRoot, { folder: place, team_folder: '' }, limits);
  if (!isAttachment) return { store: at(folder + SENT_SUFFIX), prefix: '.sent' };
  const user = posix.dirname(folder);
  const store = at(`${user}/${posix.basename(team_folder)}${ATTACHED_SUFFIX}`);
  return { store, prefix: `.attached-${posix.basename(user)}` };
}

/** A command may be writing into the file, and half of each version is neither. */
async function* unchanged(file: OpenFile, name: string, id: string): AsyncGenerator<Buffer> {
  const digest = createHash('sha256').update(`${name}\0`);
  for await (const chunk of file.chunks()) {
    digest.update(chunk);
    yield chunk;
  }
  if (digest.digest('hex').startsWith(id)) return;
  throw new Fault('tool_failed', `${name} is being written. Send it when it is complete.`);
}

export interface CopyStore {
  isAttachments: boolean;
  ids: string[];
  /** What the whole store takes of the disk, or one copy of it. */
  bytesOf(id?: string): Promise<number>;
  /** Leaves a copy that was made, or wanted again, at that time or later. */
  remove(id: string, beforeMs: number): Promise<void>;
}

/** Every folder of kept copies that a tenant has. */
export async function* copyStoresOf(
  volumeRoot: string,
  namingKey: string,
  tenant: string,
): AsyncGenerator<CopyStore> {
  const top = `${volumeAt(volumeRoot).root}/${tenantFolder(namingKey, tenant)}`;
  for (const user of await namesIn(top)) {
    for (const name of await namesIn(`${top}/${user}`)) {
      const isAttachments = name.endsWith(ATTACHED_SUFFIX);
      if (!isAttachments && !name.endsWith(SENT_SUFFIX)) continue;
      const folder = `${top}/${user}/${name}`;
      const remove = async (id: string, beforeMs: number): Promise<void> => {
        const stats = await lstat(`${folder}/${id}`).catch(ignoring('ENOENT'));
        if (stats && stats.mtimeMs < beforeMs) await removeTree(`${folder}/${id}`);
      };
      const bytesOf = async (id = '.'): Promise<number> =>
        (await measure(volumeRoot, [`${folder}/${id}`])).bytes;
      yield { isAttachments, ids: await namesIn(folder), bytesOf, remove };
    }
  }
}
