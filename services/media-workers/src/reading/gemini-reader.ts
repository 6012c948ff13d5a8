import { z } from 'zod';
import type { JsonObject } from '#contracts';
import { log } from '#telemetry';
import { ProviderFailure } from '../chain/provider-failure.ts';
import { jsonPayload, ProviderHttp } from '../chain/provider-http.ts';
import { jsonWithFile } from '../files/file-payloads.ts';
import type { MediaFile } from '../files/media-file.ts';
import {
  answerParts,
  geminiReply,
  generatePath,
  remoteFile,
  textOf,
  untilActive,
} from '../vendors/gemini-protocol.ts';
import { answerOf, type ReadAnswer, type Reader } from './reading.types.ts';

/** With base64's growth, this keeps a request below 20 MB. */
const INLINE_BYTES_MAX = 14 * 1024 * 1024;
const DELETE_MS_MAX = 5_000;

type RemoteFile = z.output<typeof remoteFile>;

/** Small images and documents go inline. The rest goes through the File API. */
export const geminiReader: Reader = {
  provider: 'gemini',
  operation: 'generate_content',
  model: 'gemini-3.8-flash',
  async run({ prompt, file }, { http, model }) {
    const { mimeType } = file;
    const bodyWith = (part: JsonObject): JsonObject =>
      http.withParams({ contents: [{ role: 'user', parts: [part, { text: prompt }] }] });
    const ask = async (payload: Parameters<ProviderHttp['send']>[1]): Promise<ReadAnswer> => {
      const reply = http.read(await http.send(generatePath(model), payload), geminiReply);
      const isCut = reply.candidates?.[0]?.finishReason === 'MAX_TOKENS';
      return answerOf(textOf(answerParts(reply)), isCut);
    };
    if (!/^(audio|video)\//.test(mimeType) && file.size <= INLINE_BYTES_MAX) {
      return ask(jsonWithFile(file, (data) => bodyWith({ inlineData: { mimeType, data } })));
    }
    const uploaded = await upload(http, file);
    try {
      if (uploaded.state !== 'ACTIVE') await untilActive(http, uploaded.name);
      return await ask(jsonPayload(bodyWith({ fileData: { mimeType, fileUri: uploaded.uri } })));
    } finally {
      await remove(http, uploaded);
    }
  },
};

async function upload(http: ProviderHttp, file: MediaFile): Promise<RemoteFile> {
  // The upload route has its prefix before the version.
  const url = new URL(http.account.baseUrl);
  url.pathname = `${url.pathname.replace(/(\/v\d\w*)?\/?$/, '/upload$1')}/files`;
  const start = await http.send(url, {
    headers: {
      'content-type': 'application/json',
      'x-goog-upload-protocol': 'resumable',
      'x-goog-upload-command': 'start',
      'x-goog-upload-header-content-length': String(file.size),
      'x-goog-upload-header-content-type': file.mimeType,
    },
    body: JSON.stringify({ file: { displayName: `media.${file.extension}` } }),
  });
  if (start.status >= 300) throw http.failureOf(start);
  const target = start.headers['x-goog-upload-url'];
  if (!target) throw new ProviderFailure('bad_reply', 'it gave no address to upload to');
  const headers = {
    'content-length': String(file.size),
    'x-goog-upload-offset': '0',
    'x-goog-upload-command': 'upload, finalize',
  };
  const finish = await http.sendToReplyUrl(target, { headers, body: file.chunks() });
  return http.read(finish, z.object({ file: remoteFile.extend({ uri: z.string() }) })).file;
}

/** Also after a cancellation, or the user's file would stay with the provider for two days. */
async function remove({ account }: ProviderHttp, { name }: RemoteFile): Promise<void> {
  const http = new ProviderHttp(account, AbortSignal.timeout(DELETE_MS_MAX));
  await http.send(`/${name}`, { method: 'DELETE' }).catch(() => {
    log.warn({ provider: account.provider }, 'an uploaded file could not be deleted');
  });
}
