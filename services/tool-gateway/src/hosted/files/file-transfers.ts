import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';

import { decodeFile } from '#charset';
import { Fault, isFault, type UploadedFile } from '#contracts';
import {
  type CommandWriters,
  type FileLocks,
  takeContainerDrafts,
  virtualFileAt,
} from '#file-tools';
import type { JournalQuota } from '#journal';
import { type Asker, DOCUMENT_BYTES_MAX, type Knowledge } from '#knowledge-tools';
import type { ServiceSettings } from '#service';
import { workspaceOf } from '#tool-kit';
import type { Workspace } from '#workspace';

import { type Access, userFor } from '../../calls/access.ts';
import { readerFor } from '../knowledge/reader.ts';
import type { Undo } from '../undo/undo.ts';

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
    private readonly writers: CommandWriters,
    private readonly knowledge: Knowledge,
    private readonly journalQuota: JournalQuota,
    private readonly undo: Undo,
  ) {}

  async download(
    access: Access,
    address: FileAddress,
  ): Promise<{ size: number; stream: Readable }> {
    const { files } = this.knowledge;
    const { workspace, asker, path, isVirtual } = await this.locate(access, address).catch(
      asBadRequest,
    );
    const missing = new Fault('not_found', `There is no file at ${address.path}.`);
    if (isVirtual) {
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
    const { workspace, asker, path, isVirtual } = await this.locate(access, address).catch(
      asBadRequest,
    );
    if (!isVirtual) {
      const { tenant } = access;
      const key = await workspace.lockKey(path);
      let warning: string | undefined;
      const around = async (publish: () => Promise<void>): Promise<void> => {
        await this.writers.waitForNone(workspace, path, 'replace').catch(asConflict);
        const upload = { workspace, path, kind: 'upload' };
        ({ warning } = await this.undo.aroundWrite(asker.snapshot, upload, () =>
          this.locks.hold(tenant, key, publish),
        ));
      };
      const fence = async (): Promise<void> => {
        await takeContainerDrafts(workspace, path);
        await this.writers.requireNone(workspace, path, 'replace').catch(asConflict);
      };
      const writing = workspace.write(address.path, body(UPLOAD_BYTES_MAX), { around, fence });
      return { ...(await writing.catch(asBadRequest)), warning };
    }
    const text = await decodeFile(await buffer(body(DOCUMENT_BYTES_MAX)));
    if (text === undefined) throw new Fault('bad_request', `${path} can hold only text.`);
    // It goes to the database, as it would through the journal if write_file had been called.
    const size = Buffer.byteLength(text);
    const { journalQuota } = this;
    if (size > 0 && journalQuota.isSpent(asker.snapshot))
      throw journalQuota.refusal(asker.snapshot);
    await files.update(path, asker, () => text).catch(asBadRequest);
    journalQuota.add(access.tenant, size);
    return { path, size };
  }

  private async locate(
    access: Access,
    { path, ...named }: FileAddress,
  ): Promise<{ workspace: Workspace; asker: Asker; path: string; isVirtual: boolean }> {
    const context = { ...named, user_id: userFor(access.principal, named.user_id) };
    const { snapshot } = readerFor(access, context);
    const workspace = workspaceOf(
      this.settings.workspaceRoot,
      snapshot,
      context.agent_id,
      context.user_id,
    );
    const asker = { snapshot, caller: { context } };
    const virtualFiles = this.knowledge.files;
    const virtual = await virtualFileAt(path, { ...asker, workspace }, { virtualFiles });
    const resolved = virtual?.path ?? (await workspace.resolve(path));
    return { workspace, asker, path: resolved, isVirtual: virtual !== undefined };
  }
}

function asConflict(error: unknown): never {
  throw isFault(error, 'tool_failed') ? new Fault('conflict', error.message) : error;
}

/** No tool ran here: a path that is refused is the request's fault. */
export function asBadRequest(error: unknown): never {
  throw isFault(error, 'tool_failed') ? new Fault('bad_request', error.message) : error;
}
