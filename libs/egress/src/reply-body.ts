import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import { Fault } from '#contracts';

const ENCODINGS_MAX = 2;

// Like browsers, accept a stream that lacks its trailer, or is empty as in a reply to HEAD.
const lenient = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', () => zlib.createUnzip(lenient)],
  ['x-gzip', () => zlib.createUnzip(lenient)],
  ['deflate', () => zlib.createUnzip(lenient)],
  ['br', () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
]);

function decompress(message: IncomingMessage): Readable {
  const encodings = (message.headers['content-encoding'] ?? '').toLowerCase().split(/\s*,\s*/);
  if (encodings.length > ENCODINGS_MAX) {
    throw new Fault('too_large', `The reply is compressed more than ${ENCODINGS_MAX} times.`);
  }
  let stream: Readable = message;
  for (const encoding of encodings.toReversed()) {
    const decompressor = DECOMPRESSORS.get(encoding);
    // A failure anywhere destroys the last stream too, whose reader reports it.
    if (decompressor) stream = pipeline(stream, decompressor(), () => {});
  }
  return stream;
}

/** The reply's bytes after decompression, failing as soon as they pass the cap. */
export async function* cappedBody(
  message: IncomingMessage,
  host: string,
  bytesMax: number,
): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of decompress(message) as AsyncIterable<Buffer>) {
    const room = bytesMax - bytes;
    bytes += chunk.length;
    if (room > 0) yield chunk.subarray(0, Math.min(room, chunk.length));
    if (bytes > bytesMax) {
      throw new Fault('too_large', `The reply from ${host} is larger than ${bytesMax} bytes.`);
    }
  }
}

export function replyHeaders(message: IncomingMessage): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [name, value = ''] of Object.entries(message.headers)) {
    headers[name] = Array.isArray(value) ? value.join(', ') : value;
  }
  if (headers['content-encoding'] !== undefined) {
    delete headers['content-encoding'];
    delete headers['content-length'];
  }
  return headers;
}
