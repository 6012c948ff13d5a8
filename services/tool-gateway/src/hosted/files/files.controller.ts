import { Controller, Get, Put, Req, Res } from '@nestjs/common';
import {
  ApiBody,
  ApiConsumes,
  ApiOkResponse,
  ApiOperation,
  ApiQuery,
  ApiTags,
} from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';

import { Fault, type UploadedFile, uploadedFileShape } from '#contracts';

import { Replies } from '../../admin/kit/index.ts';
import { Authenticator } from '../../calls/authenticator.ts';
import { headerOf } from '../../front-ends/http-door.ts';
import { type FileAddress, FileTransfers } from './file-transfers.ts';
import { bodyOf, ReadsOwnBody } from './unread-body.dto.ts';

type FileRequest = FastifyRequest<{
  Params: { '*': string };
  Querystring: Record<string, unknown>;
}>;

const BYTES = { type: 'string', format: 'binary' };

// Agents write these files, and the console shares this origin: a browser must never run one.
const DOWNLOAD_HEADERS = {
  'content-type': 'application/octet-stream',
  'content-disposition': 'attachment',
  'content-security-policy': 'sandbox',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

@Controller('v1/files')
@ApiTags('files')
@ApiQuery({ name: 'agent_id', type: String })
@ApiQuery({ name: 'user_id', type: String, required: false })
export class FilesController {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly transfers: FileTransfers,
  ) {}

  @Get('*')
  @ApiOperation({ summary: 'Downloads a workspace file as it is, without scrubbing.' })
  @ApiOkResponse({
    description: 'Done.',
    content: { 'application/octet-stream': { schema: BYTES } },
  })
  async download(@Req() request: FileRequest, @Res() reply: FastifyReply): Promise<void> {
    const access = await this.authenticator.admit({ header: headerOf(request) });
    const { size, stream } = await this.transfers.download(access, addressOf(request));
    try {
      await reply.headers({ ...DOWNLOAD_HEADERS, 'content-length': size }).send(stream);
    } finally {
      stream.destroy();
    }
  }

  @Put('*')
  @ReadsOwnBody()
  @ApiConsumes('application/octet-stream')
  @ApiBody({ schema: BYTES })
  @Replies(uploadedFileShape, 'Creates or replaces a workspace file, all at once.')
  async upload(@Req() request: FileRequest): Promise<UploadedFile> {
    const access = await this.authenticator.admit({ header: headerOf(request) });
    return this.transfers.upload(access, addressOf(request), (bytesMax) =>
      bodyOf(request, bytesMax),
    );
  }
}

function addressOf({ params, query }: FileRequest): FileAddress {
  const { agent_id = '', user_id = '', ...others } = query;
  // A misspelt user_id would otherwise reach the workspace of the callers who have none.
  const [unknown] = Object.keys(others);
  if (unknown)
    throw new Fault('bad_request', `${unknown} is not known here. Use agent_id and user_id.`);
  if (typeof agent_id !== 'string' || typeof user_id !== 'string') {
    throw new Fault('bad_request', 'Give agent_id and user_id once each.');
  }
  return { agent_id, user_id, path: params['*'] };
}
