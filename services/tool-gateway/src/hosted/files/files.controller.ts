import { Controller } from '@nestjs/common';

import { Fault, Files, type JsonObject, type Streamed, type UploadedFile } from '#contracts';

import type { Access } from '../../calls/access.ts';
import type { HttpRequest } from '../../front-ends/http/endpoints.ts';
import { bodyOf } from '../../front-ends/http/requests.ts';
import type { Exchange } from '../../front-ends/http/router.ts';
import { Serves } from '../../front-ends/serves.decorator.ts';
import { type FileAddress, FileTransfers } from './file-transfers.ts';

// Agents write these files, and the console shares this origin: a browser must never run one.
const DOWNLOAD_HEADERS = {
  'content-type': 'application/octet-stream',
  'content-disposition': 'attachment',
  'content-security-policy': 'sandbox',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

@Controller()
export class FilesController {
  constructor(private readonly transfers: FileTransfers) {}

  @Serves(Files.download)
  async download(
    _unread: unknown,
    access: Access,
    { request, reply }: Exchange,
  ): Promise<Streamed> {
    const { size, stream } = await this.transfers.download(access, addressOf(request));
    try {
      await reply.headers({ ...DOWNLOAD_HEADERS, 'content-length': size }).send(stream);
    } finally {
      stream.destroy();
    }
    return {};
  }

  @Serves(Files.upload)
  upload(_unread: unknown, access: Access, { request }: Exchange): Promise<UploadedFile> {
    return this.transfers.upload(access, addressOf(request), (bytesMax) =>
      bodyOf(request, bytesMax),
    );
  }
}

function addressOf({ params, query }: HttpRequest): FileAddress {
  const { agent_id = '', user_id = '', ...others } = query as JsonObject;
  // A misspelt user_id would otherwise reach the workspace of the callers who have none.
  const [unknown] = Object.keys(others);
  if (unknown)
    throw new Fault('bad_request', `${unknown} is not known here. Use agent_id and user_id.`);
  if (typeof agent_id !== 'string' || typeof user_id !== 'string') {
    throw new Fault('bad_request', 'Give agent_id and user_id once each.');
  }
  return { agent_id, user_id, path: params['*'] ?? '' };
}
