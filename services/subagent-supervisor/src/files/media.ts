import { extname } from 'node:path';
import { Fault, type Media } from '#contracts';
import type { Workspace } from '#workspace';

const MEDIA_MARK = /(?:^|(?<=\s))MEDIA:(?:[ \t]*"([^"\n]+)"|[ \t]*(\S+))/g;

const MIME_TYPES = new Map(
  Object.entries({
    '.csv': 'text/csv',
    '.docx': 'application/vnd.openxmlformats-officedocument.wordprocessingml.document',
    '.gif': 'image/gif',
    '.html': 'text/html',
    '.jpeg': 'image/jpeg',
    '.jpg': 'image/jpeg',
    '.json': 'application/json',
    '.log': 'text/plain',
    '.m4a': 'audio/mp4',
    '.md': 'text/markdown',
    '.mp3': 'audio/mpeg',
    '.mp4': 'video/mp4',
    '.ogg': 'audio/ogg',
    '.opus': 'audio/ogg',
    '.pdf': 'application/pdf',
    '.png': 'image/png',
    '.pptx': 'application/vnd.openxmlformats-officedocument.presentationml.presentation',
    '.svg': 'image/svg+xml',
    '.txt': 'text/plain',
    '.wav': 'audio/wav',
    '.webm': 'video/webm',
    '.webp': 'image/webp',
    '.xlsx': 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
    '.xml': 'application/xml',
    '.zip': 'application/zip',
  }),
);

/** Takes `MEDIA:<path>` marks out of a text. A path with spaces goes in double quotes. */
export function splitMedia(marked: string): { text: string; paths: string[] } {
  const paths = [...marked.matchAll(MEDIA_MARK)].map(([, quoted, bare]) => quoted ?? bare ?? '');
  return { text: paths.length > 0 ? marked.replace(MEDIA_MARK, '').trim() : marked, paths };
}

/** A regular file of the workspace, under the one name that all its spellings share. */
export async function describeFile(workspace: Workspace, path: string): Promise<Media> {
  // Opening applies every check that reading the file later will.
  const { size, stream } = await workspace.openRead(path);
  stream.destroy();
  const resolved = await workspace.resolve(path);
  const mimeType = MIME_TYPES.get(extname(resolved).toLowerCase()) ?? 'application/octet-stream';
  return { path: resolved, mime_type: mimeType, size };
}

export function requireSizeWithin({ path, size }: Media, bytesMax: number): void {
  if (size > bytesMax) {
    throw new Fault('too_large', `${path} is ${size} bytes, and the limit is ${bytesMax}.`);
  }
}
