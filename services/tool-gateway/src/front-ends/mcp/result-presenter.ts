import { isUtf8 } from 'node:buffer';
import { type CallToolResult, type ContentBlock, isSpecType } from '@modelcontextprotocol/server';
import {
  type Attachment,
  attachmentEnd,
  type CallResult,
  isJsonObject,
  type Media,
  parseAttachmentLine,
} from '#contracts';
import { spellsOut, STRUCTURE_HEADING, withoutUntrustedMark } from '#tool-kit';
import type { Visitor } from './visitor.ts';

/** With base64's growth, this stays under the 10 MiB that the SDK's stdio clients read. */
export const INLINE_BYTES_MAX = 7 * 1024 * 1024;

interface Presentation {
  isModern: boolean;
  isBridged: boolean;
  visitor: Pick<Visitor, 'readMedia'>;
}

export async function presentResult(
  result: CallResult,
  { isModern, isBridged, visitor }: Presentation,
): Promise<CallToolResult> {
  const { call_id, structured, error, replayed } = result;
  // An MCP client expects what the server said, and may parse it.
  const [forLlm, json] = isBridged ? split(result) : [result.for_llm];
  const files = new MediaFiles(result.media, visitor);
  const hasAttachments = isBridged && forLlm.includes('[attachment ');
  const content = hasAttachments ? await rebuild(forLlm, files) : [text(forLlm)];
  const structuredContent = structureOf(structured, { forLlm, content, isModern });
  if (json !== undefined) content.push(text(json));
  content.push(...(await files.remaining()));

  return {
    content,
    isError: result.is_error,
    ...(structuredContent !== undefined && { structuredContent }),
    _meta: {
      'toolplane/call_id': call_id,
      ...(replayed && { 'toolplane/replayed': true }),
      ...(error && { 'toolplane/error': error }),
    },
  };
}

function split({ for_llm, structured, truncated }: CallResult): [text: string, json?: string] {
  const forLlm = withoutUntrustedMark(for_llm);
  const at = forLlm.lastIndexOf(STRUCTURE_HEADING);
  // Where no JSON was added, the heading is a line of the server's own text.
  const isAdded =
    at >= 0 && (structured === undefined ? truncated : !spellsOut([forLlm], structured));
  return isAdded ? [forLlm.slice(0, at), forLlm.slice(at + STRUCTURE_HEADING.length)] : [forLlm];
}

/** Given a structure, many clients show the model nothing else. So it carries the text too. */
function structureOf(
  structured: unknown,
  { forLlm, content, isModern }: { forLlm: string; content: ContentBlock[]; isModern: boolean },
): unknown {
  if (structured === undefined) return undefined;
  const object = isJsonObject(structured) ? structured : { result: structured };
  if (!spellsOut(content.flatMap(textsIn), structured)) {
    return { ...('for_llm' in object ? { result: structured } : object), for_llm: forLlm };
  }
  // Before 2026, structured content had to be an object.
  return isModern ? structured : object;
}

function textsIn(block: ContentBlock): string[] {
  const body = block.type === 'resource' ? block.resource : block;
  return 'text' in body ? [body.text] : [];
}

/** Puts each attachment back in its place. One that cannot be read stays as its line of text. */
async function rebuild(forLlm: string, files: MediaFiles): Promise<ContentBlock[]> {
  const content: ContentBlock[] = [];
  const lines = forLlm.split('\n');
  let textStart = 0;
  for (let index = 0; index < lines.length; index += 1) {
    const attachment = parseAttachmentLine(lines[index] ?? '');
    const block = attachment && (await blockOf(attachment, files));
    if (!block) continue;
    if (index > textStart) content.push(text(lines.slice(textStart, index).join('\n')));
    content.push(block);
    if (attachment.path) index = Math.max(index, lines.indexOf(attachmentEnd(attachment.path)));
    textStart = index + 1;
  }
  if (textStart < lines.length) content.push(text(lines.slice(textStart).join('\n')));
  return content;
}

async function blockOf(
  { path, ...fields }: Attachment,
  files: MediaFiles,
): Promise<ContentBlock | undefined> {
  let block: unknown = fields;
  if (path !== undefined) {
    const bytes = await files.take(path);
    if (!bytes) return undefined;
    const { type, uri, mimeType, encoding, annotations } = fields;
    const body = encoding === 'text' ? { text: bytes.toString() } : { blob: base64(bytes) };
    block =
      type === 'resource'
        ? { type, resource: { uri, mimeType, ...body }, annotations }
        : { type, mimeType, data: base64(bytes), annotations };
  }
  return isSpecType.ContentBlock(block) ? block : undefined;
}

/** Reads only the files that the result lists, each once, and only so many bytes in all. */
class MediaFiles {
  private readonly unread: Map<string, Media>;
  private bytesLeft = INLINE_BYTES_MAX;

  constructor(
    media: Media[],
    private readonly visitor: Presentation['visitor'],
  ) {
    this.unread = new Map(media.map((file) => [file.path, file]));
  }

  async take(path: string): Promise<Buffer | undefined> {
    if (!this.unread.delete(path)) return undefined;
    const bytes = await this.visitor.readMedia(path, this.bytesLeft).catch(() => undefined);
    this.bytesLeft -= bytes?.length ?? 0;
    return bytes;
  }

  async remaining(): Promise<ContentBlock[]> {
    const blocks: ContentBlock[] = [];
    for (const { path, mime_type } of this.unread.values()) {
      const bytes = await this.take(path);
      blocks.push(
        bytes ? fileBlock(path, mime_type, bytes) : text(`[${path} is in the workspace]`),
      );
    }
    return blocks;
  }
}

function fileBlock(path: string, mimeType: string, bytes: Buffer): ContentBlock {
  const [type] = mimeType.split('/');
  if (type === 'image' || type === 'audio') return { type, mimeType, data: base64(bytes) };
  const uri = `workspace:///${path.split('/').map(encodeURIComponent).join('/')}`;
  const body = isUtf8(bytes) ? { text: bytes.toString() } : { blob: base64(bytes) };
  return { type: 'resource', resource: { uri, mimeType, ...body } };
}

const text = (value: string): ContentBlock => ({ type: 'text', text: value });

const base64 = (bytes: Buffer): string => bytes.toString('base64');
