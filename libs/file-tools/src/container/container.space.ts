import { randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';

import type { Bus } from '#bus';
import { sandboxFor } from '#config';
import { Container, type ContainerFileRequest, Fault } from '#contracts';
import type { ToolContext } from '#tool-kit';
import { type FileContent, SKILLS_FOLDER, type WriteOptions } from '#workspace';

import type { FileSpace, SpaceFile } from '../file-tools.deps.ts';

/** As Base64, one piece fits in a message. */
const PIECE_BYTES = 384 * 1024;
/** The first request may have to wait for a container and its set-up. */
const REQUEST_TIMEOUT_MS = 55_000;

type Request = Partial<Omit<ContainerFileRequest, 'caller' | 'revision'>>;
type Ask = (request: Request) => Promise<Buffer>;

function piecesOf(bytes: Uint8Array): string[] {
  const pieceCount = Math.max(1, Math.ceil(bytes.length / PIECE_BYTES));
  return Array.from({ length: pieceCount }, (_, index) => {
    const piece = bytes.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES);
    return Buffer.from(piece).toString('base64');
  });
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

  list: FileSpace['list'] = async (path, request) => {
    const folder = await this.volume.stat(path);
    await this.ask({ action: 'enter', path: folder?.path ?? '.' });
    return this.volume.list(path, request);
  };

  async open(path: string): Promise<SpaceFile | undefined> {
    const file = await this.volume.open(path);
    await file?.close();
    return file && remoteFile(await this.volume.resolve(path), file, this.ask);
  }

  async write(
    path: string,
    content: FileContent,
    { around = (publish) => publish() }: WriteOptions = {},
  ): Promise<{ path: string; size: number }> {
    const bytes = await bytesOf(content);
    const target = { path: await this.writable(path), draft: `.toolplane-${randomUUID()}` };
    const pieces = piecesOf(bytes);
    const last = pieces.pop();
    let isPublished = false;
    try {
      for (const data of pieces) await this.ask({ action: 'stage', ...target, data });
      await around(async () => {
        await this.ask({ action: 'publish', ...target, data: last });
        isPublished = true;
      });
    } finally {
      const hasDraft = pieces.length > 0 && !isPublished;
      if (hasDraft) await this.send({ action: 'discard', ...target }).catch(() => undefined);
    }
    return { path: this.relative(path), size: bytes.length };
  }

  async appendInPlace(path: string, bytes: Uint8Array): Promise<void> {
    const resolved = await this.writable(path);
    for (const data of piecesOf(bytes)) await this.ask({ action: 'append', path: resolved, data });
  }

  private async writable(path: string): Promise<string> {
    const resolved = await this.volume.resolve(path);
    const isFolder = path.endsWith('/') || (await this.volume.stat(path))?.kind === 'folder';
    if (isFolder)
      throw new Fault('tool_failed', `Cannot use ${path}: it is a folder. Name a file.`);
    if (resolved.split('/')[0] !== SKILLS_FOLDER) return resolved;
    throw new Fault('tool_failed', `Cannot use ${path}: a skill's files cannot be changed.`);
  }

  private readonly ask: Ask = (request) => {
    this.context.signal.throwIfAborted();
    return this.send(request);
  };

  private async send(request: Request): Promise<Buffer> {
    const { caller, snapshot } = this.context;
    const body = { ...request, caller: { ...caller }, revision: snapshot.revision };
    const reply = await this.bus.request(Container.accessFile, body, {
      timeoutMs: REQUEST_TIMEOUT_MS,
    });
    return Buffer.from(reply.data, 'base64');
  }
}

/** Gives undefined unless the caller's sandbox is a container. */
export function containerSpaceOf(bus: Bus, context: ToolContext): FileSpace | undefined {
  const { backend } = sandboxFor(context.snapshot, context.caller.context.agent_id);
  return backend === 'docker' ? new ContainerSpace(bus, context) : undefined;
}
