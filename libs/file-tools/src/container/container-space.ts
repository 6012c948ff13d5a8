import { hash, randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';

import type { Bus } from '#bus';
import { isContainer, sandboxFor } from '#config';
import { Container, type ContainerFileRequest, Fault } from '#contracts';
import type { ToolContext } from '#tool-kit';
import {
  type FileContent,
  keptIdOf,
  replacedDuringAppend,
  SKILLS_FOLDER,
  type Workspace,
  type WriteOptions,
} from '#workspace';

import type { FileSpace, SpaceFile } from '../file-tools-deps.ts';

/** As Base64, one piece fits in a message. */
const PIECE_BYTES = 384 * 1024;
/** The first request may have to wait for a container and its set-up. */
const REQUEST_TIMEOUT_MS = 55_000;
const DRAFTS_MAX = 100;

type Request = Partial<Omit<ContainerFileRequest, 'caller' | 'revision'>>;
type Target = Pick<ContainerFileRequest, 'path' | 'draft' | 'length'>;
type Ask = (request: Request) => Promise<Buffer>;

function* piecesOf(bytes: Uint8Array): Generator<string> {
  for (let start = 0; start === 0 || start < bytes.length; start += PIECE_BYTES) {
    yield Buffer.from(bytes.subarray(start, start + PIECE_BYTES)).toString('base64');
  }
}

async function bytesOf(content: FileContent): Promise<Uint8Array> {
  if (typeof content === 'string') return Buffer.from(content);
  return content instanceof Uint8Array ? content : buffer(content);
}

function remoteFile(path: string, { size, version }: SpaceFile, ask: Ask): SpaceFile {
  async function* pieces(start: number, end: number): AsyncGenerator<Buffer> {
    for (let position = start; position < end; position += PIECE_BYTES) {
      yield await ask({
        action: 'read',
        path,
        position,
        length: Math.min(PIECE_BYTES, end - position),
      });
    }
  }
  return {
    size,
    version,
    read: (position, length) => buffer(pieces(position, Math.min(size, position + length))),
    chunks: (start = 0) => pieces(start, size),
    close: () => Promise.resolve(),
  };
}

/** A file's drafts lie in a folder beside it, since a container sees nothing but the workspace. */
const draftFolderOf = async (volume: Workspace, path: string): Promise<string> =>
  `.toolplane-${hash('sha256', await volume.lockKey(path)).slice(0, 32)}`;

/** As paths from the file's own folder. */
async function draftsOf(volume: Workspace, resolved: string): Promise<string[]> {
  const folder = await draftFolderOf(volume, resolved);
  const drafts: string[] = [];
  await volume.eachName(posix.join(posix.dirname(resolved), folder), DRAFTS_MAX, (name) => {
    drafts.push(`${folder}/${name}`);
  });
  return drafts;
}

/** For a write that goes straight to the volume: stops those that go through a container. */
export async function takeContainerDrafts(volume: Workspace, resolved: string): Promise<void> {
  for (const draft of await draftsOf(volume, resolved)) {
    await volume.remove(posix.join(posix.dirname(resolved), draft));
  }
}

/**
 * Contents are read and written by a process in the agent's container, with that container's user
 * and mounts. Paths are still checked, and names and sizes read, on the volume that it mounts.
 */
class ContainerSpace implements FileSpace {
  private readonly volume: ToolContext['workspace'];

  constructor(
    private readonly bus: Bus,
    private readonly context: ToolContext,
  ) {
    this.volume = context.workspace;
  }

  relative: FileSpace['relative'] = (path) => this.volume.relative(path);
  resolve: FileSpace['resolve'] = (path) => this.volume.resolve(path);
  lockKey: FileSpace['lockKey'] = (path) => this.volume.lockKey(path);
  stat: FileSpace['stat'] = (path) => this.volume.stat(path);
  hasEntries: FileSpace['hasEntries'] = (path) => this.volume.hasEntries(path);
  eachName: FileSpace['eachName'] = (...search) => this.volume.eachName(...search);
  commandsNear: FileSpace['commandsNear'] = (path) => this.volume.commandsNear(path);

  list: FileSpace['list'] = async (path, request) => {
    const folder = await this.volume.stat(path);
    const entered = folder && !keptIdOf(folder.path) ? folder.path : '.';
    await this.ask({ action: 'enter', path: entered });
    return this.volume.list(path, request);
  };

  async open(path: string): Promise<SpaceFile | undefined> {
    const resolved = await this.volume.resolve(path);
    const file = await this.volume.open(path);
    // No container sees the kept copies.
    if (keptIdOf(resolved)) return file;
    await file?.close();
    return file && remoteFile(resolved, file, this.ask);
  }

  async write(
    path: string,
    content: FileContent,
    { fence, mode }: Pick<WriteOptions, 'fence' | 'mode'> = {},
  ): Promise<{ path: string; size: number }> {
    const bytes = await bytesOf(content);
    await this.withDraft(path, bytes, { isReplacing: true }, async (target) => {
      if (mode !== undefined) await this.ask({ action: 'permit', ...target, length: mode });
      await this.fenceOff(target);
      await fence?.();
      await this.ask({ action: mode === undefined ? 'publish' : 'place', ...target });
    });
    return { path: this.relative(path), size: bytes.length };
  }

  async remove(path: string): Promise<boolean> {
    if (!(await this.stat(path))) return false;
    await this.ask({ action: 'remove', path: await this.writable(path) });
    return true;
  }

  appendInPlace(path: string, bytes: Uint8Array): Promise<void> {
    return this.withDraft(path, bytes, { isReplacing: false }, async (target) => {
      const { inode } = (await this.stat(path)) ?? {};
      await this.ask({ action: 'extend', ...target });
      await this.fenceOff(target);
      if ((await this.stat(path))?.inode !== inode) throw replacedDuringAppend(path);
    });
  }

  private async withDraft(
    path: string,
    bytes: Uint8Array,
    purpose: { isReplacing: boolean },
    use: (target: Target) => Promise<void>,
  ): Promise<void> {
    const resolved = await this.writable(path);
    const draft = `${await draftFolderOf(this.volume, resolved)}/${randomUUID()}`;
    const target = { path: resolved, draft, length: bytes.length };
    const spend = await this.volume.spenderFor(path, purpose);
    await spend(bytes.length, async () => {
      try {
        for (const data of piecesOf(bytes)) await this.ask({ action: 'stage', ...target, data });
        await use(target);
      } catch (error) {
        await this.send({ action: 'discard', ...target }).catch(() => undefined);
        throw error;
      }
    });
  }

  /** Takes away the drafts of writers that may have lost their lock, uploads included. */
  private async fenceOff({ path, draft: own }: Target): Promise<void> {
    await this.volume.fenceOff(path);
    for (const draft of await draftsOf(this.volume, path)) {
      if (draft !== own) await this.send({ action: 'discard', path, draft });
    }
  }

  private async writable(path: string): Promise<string> {
    const resolved = await this.volume.resolve(path);
    const isFolder = path.endsWith('/') || (await this.volume.stat(path))?.kind === 'folder';
    if (isFolder)
      throw new Fault('tool_failed', `Cannot use ${path}: it is a folder. Name a file.`);
    if (keptIdOf(resolved)) {
      throw new Fault('tool_failed', `Cannot use ${path}: it holds a file as it was sent.`);
    }
    if (resolved.split('/')[0] !== SKILLS_FOLDER) return resolved;
    throw new Fault('tool_failed', `Cannot use ${path}: a skill's files cannot be changed.`);
  }

  private readonly ask: Ask = (request) => {
    this.context.signal.throwIfAborted();
    return this.send(request);
  };

  private async send(request: Request): Promise<Buffer> {
    const { caller, snapshot } = this.context;
    const body = { ...request, caller, revision: snapshot.revision };
    const reply = await this.bus.request(Container.accessFile, body, {
      timeoutMs: REQUEST_TIMEOUT_MS,
    });
    return Buffer.from(reply.data, 'base64');
  }
}

/** Gives undefined unless the caller's sandbox is a container. */
export function containerSpaceOf(bus: Bus, context: ToolContext): FileSpace | undefined {
  const { backend } = sandboxFor(context.snapshot, context.caller.context.agent_id);
  return isContainer(backend) ? new ContainerSpace(bus, context) : undefined;
}
