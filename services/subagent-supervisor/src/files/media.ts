import { extname } from 'node:path';
import type { Media } from '#contracts';
import { keptIdOf, originalOf } from '#workspace';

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

/** A copy has the type that the tool gave its file, or else the one that its name suggests. */
export function mediaOf(named: string | Media, { path, size }: Omit<Media, 'mime_type'>): Media {
  const given =
    typeof named === 'string' ? MIME_TYPES.get(extname(path).toLowerCase()) : named.mime_type;
  return { path, mime_type: given ?? 'application/octet-stream', size };
}

/** The workspace's own file, of which this is a copy. */
export const workingFileOf = (file: Media): Media => ({ ...file, path: originalOf(file.path) });

/** For a projection: the copies that must stay for as long as the row does. */
export function copiesIn(media: Media[]): string[] | null {
  const ids = media.flatMap(({ path }) => keptIdOf(path) ?? []);
  return ids.length > 0 ? ids : null;
}
