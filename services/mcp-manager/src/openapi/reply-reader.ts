import { isUtf8 } from 'node:buffer';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { charsetNamed, decode, UTF_8 } from '#charset';
import { isJsonObject, markIntegers } from '#contracts';
import { Interrupted } from '../upstream/delivery-errors.ts';
import { oversized, UPSTREAM_MESSAGE_BYTES_MAX } from '../upstream/output-throttle.ts';
import { isJsonType, isTextType } from './operations.ts';

/** Where a thing was made or has gone, the next page, and how long to wait. */
const SHOWN_HEADERS = ['location', 'link', 'retry-after'];
/** From a proxy that gave up on the API, which may still have acted. */
const LOST_STATUSES = [502, 504];

export const isSafe = (method: string): boolean => ['GET', 'HEAD', 'OPTIONS'].includes(method);

export async function bytesOf({ body }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((length += chunk.length) > UPSTREAM_MESSAGE_BYTES_MAX) throw oversized();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** An HTTP answer as a tool's result. Large integers in it are marked, as a transport's must be. */
export async function resultOf(response: Response, method: string): Promise<CallToolResult> {
  const { status, headers } = response;
  const bytes = await bytesOf(response);
  if (LOST_STATUSES.includes(status) && !isSafe(method))
    throw new Interrupted(`it answered HTTP ${status}`);
  const type = headers.get('content-type') ?? '';
  const body = bytes.length > 0 ? [blockOf(bytes, type, response.url)] : [];
  // A 303 says that the work is done, and where its result is.
  const isError = !response.ok && status !== 303;
  const doubt = status >= 500 && !isSafe(method) ? '. It may have taken effect' : '';
  const notes = SHOWN_HEADERS.filter((name) => headers.has(name)).map(
    (name) => `${name}: ${headers.get(name)}`,
  );
  const lead = isError || body.length === 0 ? [textBlock(`HTTP ${status}${doubt}`)] : [];
  const [first] = body;
  const structuredContent =
    !isError && isJsonType(type) && first?.type === 'text' ? objectIn(first.text) : undefined;
  return {
    content: [...lead, ...body, ...notes.map(textBlock)],
    isError,
    ...(structuredContent && { structuredContent }),
  };
}

const textBlock = (text: string): ContentBlock => ({ type: 'text', text });

function blockOf(bytes: Buffer, type: string, url: string): ContentBlock {
  const mimeType = type.split(';')[0]?.trim() || 'application/octet-stream';
  const [, label] = /charset="?([\w-]+)/i.exec(type) ?? [];
  const isText = isJsonType(type) || isTextType(type) || (type === '' && !bytes.includes(0));
  const charset = (label ? charsetNamed(label) : undefined) ?? (isUtf8(bytes) ? UTF_8 : undefined);
  if (isText && charset) return textBlock(decode(bytes, charset).replace(/^\uFEFF/, ''));
  const data = bytes.toString('base64');
  if (mimeType.startsWith('image/')) return { type: 'image', mimeType, data };
  // The query is left out, since the configured one may hold a key.
  return { type: 'resource', resource: { uri: url.replace(/\?.*/, ''), mimeType, blob: data } };
}

function objectIn(json: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(markIntegers(json));
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
