import { isUtf8 } from 'node:buffer';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { type Attachment, attachmentEnd, attachmentLine, type Media, messageOf } from '#contracts';
import type { Scrubber } from '#scrubber';
import type { Workspace } from '#workspace';

const FILE_COUNT_MAX = 100;
const EXTENSIONS = new Map([
  ['text/plain', 'txt'],
  ['text/markdown', 'md'],
  ['image/jpeg', 'jpg'],
  ['audio/mpeg', 'mp3'],
]);

export interface Destination {
  workspace(): Pick<Workspace, 'write'>;
  folder: string;
  /** The gateway scrubs the reply, but never sees the files. */
  scrubber(): Scrubber;
}

export interface ConvertedResult {
  forLlm: string;
  structured?: unknown;
  media: Media[];
}

interface Embedded {
  attachment: Attachment & { mimeType: string };
  bytes: Buffer;
  text?: string;
}

/** Text stays text. Every other part is saved in the workspace, and a line keeps its place. */
export async function convertResult(
  { content, structuredContent: structured }: CallToolResult,
  destination: Destination,
): Promise<ConvertedResult> {
  const parts: string[] = [];
  const media: Media[] = [];
  for (const block of content) {
    if (block.type === 'text') parts.push(block.text);
    else if (block.type === 'resource_link') parts.push(attachmentLine(block));
    else parts.push(await save(embeddedIn(block), destination, media));
  }
  const hasText = content.some((block) => block.type === 'text' && block.text.trim() !== '');
  if (!hasText && structured !== undefined) parts.unshift(JSON.stringify(structured));
  return { forLlm: parts.join('\n').trim() ? parts.join('\n') : '(no output)', structured, media };
}

function embeddedIn(block: Exclude<ContentBlock, { type: 'text' | 'resource_link' }>): Embedded {
  const { type, annotations } = block;
  if (block.type !== 'resource') {
    const attachment = { type, mimeType: block.mimeType, annotations };
    return { attachment, bytes: Buffer.from(block.data, 'base64') };
  }
  const { resource } = block;
  const { uri } = resource;
  if ('text' in resource) {
    const { text, mimeType = 'text/plain' } = resource;
    const attachment = { type, uri, mimeType, encoding: 'text', annotations };
    return { attachment, bytes: Buffer.from(text), text };
  }
  const { blob, mimeType = 'application/octet-stream' } = resource;
  return { attachment: { type, uri, mimeType, annotations }, bytes: Buffer.from(blob, 'base64') };
}

async function save(
  { attachment, bytes, text }: Embedded,
  destination: Destination,
  media: Media[],
): Promise<string> {
  const { type, mimeType } = attachment;
  const path = `${destination.folder}/${media.length + 1}.${extensionOf(mimeType)}`;
  try {
    if (media.length >= FILE_COUNT_MAX) throw new Error(`Only ${FILE_COUNT_MAX} files are kept.`);
    const { size } = await destination.workspace().write(path, scrubbed(bytes, destination));
    media.push({ path, mime_type: mimeType, size });
  } catch (error) {
    // The tool has run, so the rest of its result must still arrive.
    return `[${type} not saved: ${messageOf(error)}]${text === undefined ? '' : `\n${text}`}`;
  }
  const line = attachmentLine({ ...attachment, path });
  return text === undefined ? line : [line, text, attachmentEnd(path)].join('\n');
}

/** Goes by the bytes and not by the declared type: SVG is an image, and JSON may come as a blob. */
function scrubbed(bytes: Buffer, destination: Destination): Buffer | string {
  if (isUtf8(bytes)) return destination.scrubber().text(bytes.toString()).text;
  if (bytes.includes(0)) return bytes;
  return Buffer.from(destination.scrubber().text(bytes.toString('latin1')).text, 'latin1');
}

function extensionOf(mimeType: string): string {
  const [essence = ''] = mimeType.toLowerCase().split(';');
  return EXTENSIONS.get(essence) ?? /\/(?:x-)?([a-z0-9]{1,8})(\+|$)/.exec(essence)?.[1] ?? 'bin';
}
