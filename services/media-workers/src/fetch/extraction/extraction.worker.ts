import { ok, refuse, type Result } from '#contracts';
import { looksLikeText, SNIFF_BYTES, typeOf } from '../../files/file-type.sniffer.ts';
import { decodeText } from '../../files/charset.decoder.ts';
import type { Download, Extracted } from './extraction.types.ts';
import { extractHtml } from './html.extractor.ts';

const VAGUE_TYPES = ['', 'application/octet-stream', 'unknown/unknown', '*/*'];

/** Runs in a worker thread. Content decides what is a PDF or binary, and the header the rest. */
export default async function extract(download: Download): Promise<Result<Extracted>> {
  const { buffer, byteOffset, byteLength } = download.bytes;
  const bytes = Buffer.from(buffer, byteOffset, byteLength);
  const { contentType } = download;
  const declared = contentType.split(/[;,]/)[0]?.trim().toLowerCase() ?? '';
  const { mimeType } = await typeOf(bytes.subarray(0, SNIFF_BYTES));
  if (mimeType === 'application/pdf') {
    const { extractPdf } = await import('./pdf.extractor.ts');
    return extractPdf(bytes);
  }
  const isUnknown = mimeType === 'application/octet-stream';
  const claimsText = declared.includes('html') || /charset=/i.test(contentType);
  if (!looksLikeText(bytes) && !(isUnknown && claimsText)) {
    return refuse('tool_failed', `It is ${mimeType}. web_fetch reads HTML, JSON, text and PDF.`);
  }

  const isVague = VAGUE_TYPES.includes(declared);
  const text = decodeText(bytes, contentType, isVague || /html|xml/.test(declared));
  const looksLikeHtml = /<(!doctype html|html|head|body)\b/i.test(text.slice(0, 1024));
  if (declared.includes('html') || (isVague && looksLikeHtml))
    return ok(extractHtml(text, download));
  // JSON stays as it was sent: parsing it would round its large numbers.
  return ok({ format: declared.includes('json') ? 'json' : 'text', title: '', text });
}
