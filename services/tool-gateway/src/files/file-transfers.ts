import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';

import { Fault, isFault, type UploadedFile } from '#contracts';
import { decodeFile, type FileLocks } from '#file-tools';
import { type Asker, DOCUMENT_BYTES_MAX, type Knowledge } from '#knowledge-tools';
import type { ServiceSettings } from '#service';
import { workspaceOf } from '#tool-kit';
import type { Workspace } from '#workspace';

import type { Access } from '../door/access.ts';
import { readerFor } from '../knowledge/reader.ts';

const UPLOAD_BYTES_MAX = 2 * 1024 ** 3;

export interface FileAddress {
  agent_id: string;
  user_id: string;
  path: string;
}

/** Moves whole files between an agent loop and a workspace, context and memory files included. */
export class FileTransfers {
  constructor(
    private readonly settings: ServiceSettings,
    private readonly locks: FileLocks,
    private readonly knowledge: Knowledge,
  ) {}

  async download(
    access: Access,
    address: FileAddress,
  ): Promise<{ size: number; stream: Readable }> {
    const { files } = this.knowledge;
    const { workspace, asker, path } = await this.locate(access, address).catch(asBadRequest);
    const missing = new Fault('not_found', `There is no file at ${address.path}.`);
    if (files.claims(path, asker)) {
      const text = await files.read(path, asker);
      if (text === undefined) throw missing;
      return { size: Buffer.byteLength(text), stream: Readable.from(Buffer.from(text)) };
    }
    if (!(await workspace.stat(path).catch(asBadRequest))) throw missing;
    return workspace.openRead(path).catch(asBadRequest);
  }

  async upload(
    access: Access,
    address: FileAddress,
    body: (bytesMax: number) => AsyncIterable<Buffer>,
  ): Promise<UploadedFile> {
    const { files } = this.knowledge;
    const { workspace, asker, path } = await this.locate(access, address).catch(asBadRequest);
    if (!files.claims(path, asker)) {
      const key = await workspace.lockKey(path);
      const around = (publish: () => Promise<void>): Promise<void> => this.locks.hold(key, publish);
      return workspace.write(address.path, body(UPLOAD_BYTES_MAX), { around }).catch(asBadRequest);
    }
    const text = decodeFile(await buffer(body(DOCUMENT_BYTES_MAX)))?.text;
    if (text === undefined) throw new Fault('bad_request', `${path} can hold only text.`);
    await files.update(path, asker, () => text).catch(asBadRequest);
    return { path, size: Buffer.byteLength(text) };
  }

  private async locate(
    access: Access,
    { path, ...context }: FileAddress,
  ): Promise<{ workspace: Workspace; asker: Asker; path: string }> {
    const { snapshot } = readerFor(access, context);
    const workspace = workspaceOf(
      this.settings.workspaceRoot,
      snapshot,
      context.agent_id,
      context.user_id,
    );
    return {
      workspace,
      asker: { snapshot, caller: { context } },
      path: await workspace.resolve(path),
    };
  }
}

/** No tool ran here: a path that is refused is the request's fault. */
export function asBadRequest(error: unknown): never {
  throw isFault(error, 'tool_failed') ? new Fault('bad_request', error.message) : error;
}
