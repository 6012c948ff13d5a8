import { randomUUID } from 'node:crypto';
import type { JsonObject } from '#contracts';
import type { Payload } from '../chain/provider-http.ts';
import type { MediaFile } from './media-file.ts';

type Source = Pick<MediaFile, 'size' | 'chunks'>;

/** JSON in which a file is streamed as base64, in the one place where `build` puts its argument. */
export function jsonWithFile(file: Source, build: (base64: string) => JsonObject): Payload {
  const marker = randomUUID();
  const [before = '', after] = JSON.stringify(build(marker)).split(marker);
  const headers = { 'content-type': 'application/json' };
  if (after === undefined) return { headers, body: before };
  const encoded = { size: Math.ceil(file.size / 3) * 4, chunks: () => toBase64(file.chunks()) };
  return framed(headers, before, encoded, after);
}

export function formWithFile(
  fields: Record<string, string>,
  part: { field: string; filename: string; mimeType: string; file: Source },
): Payload {
  const boundary = randomUUID();
  const opening = (name: string): string =>
    `--${boundary}\r\nContent-Disposition: form-data; name="${quotable(name)}"`;
  const texts = Object.entries(fields).map(([name, text]) => `${opening(name)}\r\n\r\n${text}\r\n`);
  const fileHeader =
    `${opening(part.field)}; filename="${quotable(part.filename)}"\r\n` +
    `Content-Type: ${part.mimeType}\r\n\r\n`;
  const headers = { 'content-type': `multipart/form-data; boundary=${boundary}` };
  return framed(headers, texts.join('') + fileHeader, part.file, `\r\n--${boundary}--\r\n`);
}

const quotable = (text: string): string => text.replace(/["\\\x00-\x1f]/g, '_');

function framed(headers: Payload['headers'], before: string, file: Source, after: string): Payload {
  async function* body(): AsyncGenerator<Buffer> {
    yield Buffer.from(before);
    yield* file.chunks();
    yield Buffer.from(after);
  }
  const length = Buffer.byteLength(before) + file.size + Buffer.byteLength(after);
  return { headers: { ...headers, 'content-length': String(length) }, body: body() };
}

async function* toBase64(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let rest = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([rest, chunk]);
    const whole = bytes.length - (bytes.length % 3);
    yield Buffer.from(bytes.toString('base64', 0, whole));
    rest = bytes.subarray(whole);
  }
  yield Buffer.from(rest.toString('base64'));
}
