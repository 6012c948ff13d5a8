export const SNIFF_BYTES = 256 * 1024;

export interface FileType {
  mimeType: string;
  extension: string;
}

export const DOCX = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document';
const UNKNOWN: FileType = { mimeType: 'application/octet-stream', extension: 'bin' };
const TEXT: FileType = { mimeType: 'text/plain', extension: 'txt' };

/** The names that providers and players know, where the detector uses another. */
const USUAL_TYPES: Record<string, FileType> = {
  opus: { mimeType: 'audio/ogg', extension: 'ogg' },
  m4a: { mimeType: 'audio/mp4', extension: 'm4a' },
  apng: { mimeType: 'image/png', extension: 'png' },
  xml: TEXT,
  ics: TEXT,
  vcf: TEXT,
  vtt: TEXT,
  rtf: TEXT,
};

const hasUtf16Mark = (head: Buffer): boolean =>
  ['fffe', 'feff'].includes(head.subarray(0, 2).toString('hex'));

export const looksLikeText = (head: Buffer): boolean =>
  hasUtf16Mark(head) || !/[\x00-\x06\x0e-\x19]/.test(head.toString('latin1', 0, 8192));

/** Judges the first bytes. Names and declared types are never believed. */
export async function typeOf(head: Buffer): Promise<FileType> {
  // Prose can start like a signature ("BM", "MZ"), and UTF-16's mark reads as an MPEG frame.
  const hasTextHeader = /^\s*(%PDF-|GIF8)/.test(head.toString('latin1', 0, 1024));
  if (head.length > 0 && looksLikeText(head) && !hasTextHeader) return TEXT;
  const { fileTypeFromBuffer } = await import('file-type');
  const found = await fileTypeFromBuffer(head).catch(() => undefined);
  if (found?.ext === 'zip' && head.includes('word/')) return { mimeType: DOCX, extension: 'docx' };
  if (found) return USUAL_TYPES[found.ext] ?? { mimeType: found.mime, extension: found.ext };
  // A cover picture in an ID3 tag can push the first frame beyond the bytes at hand.
  if (head.toString('latin1', 0, 3) === 'ID3') return { mimeType: 'audio/mpeg', extension: 'mp3' };
  return hasTextHeader ? { mimeType: 'application/pdf', extension: 'pdf' } : UNKNOWN;
}
