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
  ogx: { mimeType: 'audio/ogg', extension: 'ogg' },
  m4a: { mimeType: 'audio/mp4', extension: 'm4a' },
};

/** Office files are zips, whose first bytes do not always say which kind. */
export const mayBeOffice = (mimeType: string): boolean =>
  /^application\/(zip$|vnd\.openxml|vnd\.ms-.*macroenabled)/i.test(mimeType);

const hasUtf16Mark = (head: Buffer): boolean =>
  ['fffe', 'feff'].includes(head.subarray(0, 2).toString('hex'));

export const looksLikeText = (head: Buffer): boolean =>
  hasUtf16Mark(head) || !/[\x00-\x06\x0e-\x19]/.test(head.toString('latin1', 0, 8192));

/** Others are short enough to begin a text ("BM", "MZ"), and UTF-16's mark reads as MPEG audio. */
const SURE_SIGNATURE = /^(\s*%PDF-|GIF8|\x89PNG|\xff[\xd8\xe0-\xfb]|ID3[\x02-\x04]|RIFF|OggS|fLaC)/;

/** For files whose first chunks, such as a cover picture, reach beyond the bytes at hand. */
const SIGNATURES: [RegExp, FileType][] = [
  [/^ID3[\x02-\x04]/, { mimeType: 'audio/mpeg', extension: 'mp3' }],
  [/^\x89PNG\r\n/, { mimeType: 'image/png', extension: 'png' }],
  [/^\s*%PDF-/, { mimeType: 'application/pdf', extension: 'pdf' }],
];

/** Judges the first bytes. Names and declared types are never believed. */
export async function typeOf(head: Buffer): Promise<FileType> {
  const opening = head.toString('latin1', 0, 1024);
  const otherwise = head.length > 0 && looksLikeText(head) ? TEXT : UNKNOWN;
  if (otherwise === TEXT && !SURE_SIGNATURE.test(opening)) return TEXT;
  const signed = SIGNATURES.find(([signature]) => signature.test(opening));
  if (signed) return signed[1];
  const { fileTypeFromBuffer } = await import('file-type');
  const found = await fileTypeFromBuffer(head).catch(() => undefined);
  if (!found) return otherwise;
  if (found.ext === 'zip' && head.includes('word/')) return { mimeType: DOCX, extension: 'docx' };
  return USUAL_TYPES[found.ext] ?? { mimeType: found.mime, extension: found.ext };
}
