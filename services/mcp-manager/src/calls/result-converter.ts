import { isUtf8 } from 'node:buffer';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import {
  type Attachment,
  attachmentEnd,
  attachmentLine,
  Fault,
  type Media,
  messageOf,
  stringifyJson,
} from '#contracts';
import { redactSpans, type Scrubber } from '#scrubber';
import { spellsOut } from '#tool-kit';
import type { Workspace } from '#workspace';
import { cutAndSave, type Fitted, ifItFits, type Whole } from './result-fitter.ts';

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
  /** The secrets in it that `scrubber` does not know, being other services'. */
  findSecrets(content: unknown): Promise<string[]>;
}

export interface ConvertedResult extends Fitted {
  media: Media[];
  redactions?: number;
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
  const texts = content.flatMap((block) => (block.type === 'text' ? [block.text] : []));
  let json: string | undefined;
  if (structured !== undefined && !spellsOut(texts, structured)) {
    // Scrubbed as data, where a secret's name is known however deep it lies.
    json = stringifyJson(destination.scrubber().json(structured).value);
  }
  if (json !== undefined && texts.join('').trim() === '') {
    parts.unshift(json);
    json = undefined;
  }
  const text = parts.join('\n');
  const whole = { text: text.trim() ? text : '(no output)', json, structured };
  return { ...(ifItFits(whole) ?? (await cutToSize(whole, destination))), media };
}

/** Scrubs first, since the cut may fall inside a secret. */
async function cutToSize(
  whole: Whole,
  destination: Destination,
): Promise<Omit<ConvertedResult, 'media'>> {
  const others = await destination.findSecrets(whole).catch((error: unknown) => {
    const cause = 'The tool ran, but its long result could not be checked for secrets';
    throw new Fault('tool_failed', `${cause}: ${messageOf(error)}`);
  });
  const scrubber = destination.scrubber().with(others);
  const json = whole.json && redactSpans(whole.json, scrubber.findRegistered(whole.json));
  const { text, redactions } = scrubber.text(whole.text);
  const structure = scrubber.json(whole.structured);
  const clean = { text, json, structured: structure.value };
  const fitted = await cutAndSave(clean, async (name, content) => {
    const path = `${destination.folder}/${name}`;
    await destination.workspace().write(path, content);
    return path;
  });
  return { ...fitted, redactions: redactions + structure.redactions };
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
    const { size } = await destination.workspace().write(path, await scrubbed(bytes, destination));
    media.push({ path, mime_type: mimeType, size });
  } catch (error) {
    // The tool has run, so the rest of its result must still arrive.
    return `[${type} not saved: ${messageOf(error)}]${text === undefined ? '' : `\n${text}`}`;
  }
  const line = attachmentLine({ ...attachment, path });
  return text === undefined ? line : [line, text, attachmentEnd(path)].join('\n');
}

/** Goes by the bytes and not by the declared type: SVG is an image, and JSON may come as a blob. */
async function scrubbed(bytes: Buffer, destination: Destination): Promise<Buffer> {
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  if (encoding === 'latin1' && bytes.includes(0)) return bytes;
  const text = bytes.toString(encoding);
  const scrubber = destination.scrubber().with(await destination.findSecrets(text));
  return Buffer.from(scrubber.text(text).text, encoding);
}

function extensionOf(mimeType: string): string {
  const [essence = ''] = mimeType.toLowerCase().split(';');
  return EXTENSIONS.get(essence) ?? /\/(?:x-)?([a-z0-9]{1,8})(\+|$)/.exec(essence)?.[1] ?? 'bin';
}
