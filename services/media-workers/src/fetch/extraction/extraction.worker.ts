import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import { UTF_8 } from '#charset';
import { headOf, isFault, messageOf, ok, refuse, type Result } from '#contracts';
import { decodeText } from '../../files/charset-decoder.ts';
import { looksLikeText, mayBeOffice } from '../../files/file-type-sniffer.ts';
import { type Conversion, type Extracted, type Job, unreadableType } from './extraction.types.ts';
import { endWithParent } from './orphan-watch.ts';
import { SinkFull, TextSink } from './text-sink.ts';

const VAGUE_TYPES = ['', 'application/octet-stream', 'unknown/unknown', '*/*'];

/** The rest of the time is for the process to start, and to answer. */
const TIME_SHARE_MAX = 0.85;

endWithParent();
process.on('message', (job: Job) => void extract(job).then((result) => process.send?.(result)));

/** Runs in a process of its own, which holds the input and never the whole output. */
async function extract(job: Job): Promise<Result<Extracted>> {
  const conversion: Conversion = {
    format: 'text',
    title: '',
    notes: [],
    headingsLength: 0,
    isCut: false,
  };
  const endMs = performance.now() + job.timeoutMs * TIME_SHARE_MAX;
  const hash = createHash('sha256');
  let head = '';
  const sink = new TextSink({ ...job, endMs, isUntrusted: job.url !== undefined }, (text) => {
    const shown = headOf(text, head.length < sink.length ? 0 : job.headLength - head.length);
    head += shown;
    hash.update(text);
    if (shown.length < text.length) appendFileSync(job.restPath, text.slice(shown.length));
  });
  try {
    await convert(job, sink, conversion);
    sink.end();
  } catch (error) {
    if (isFault(error)) return refuse(error.code, error.message);
    if (!(error instanceof SinkFull)) {
      return refuse('tool_failed', `It could not be converted: ${messageOf(error)}`);
    }
    const offset = job.offset + sink.length;
    conversion.isCut = true;
    conversion.notes.push(
      `The text was cut because it is long. For more, repeat the call with \`offset: ${offset}\`.`,
    );
  }
  if (job.offset > 0 && sink.length === 0) {
    return refuse('invalid_arguments', `The text ends before the offset ${job.offset}.`);
  }
  if (job.pages !== undefined && conversion.pageCount === undefined) {
    conversion.notes.push('This has no fixed pages, so `pages` was not applied.');
  }
  return ok({ ...conversion, head, length: sink.length, sha256: hash.digest('hex') });
}

/** Content decides what is a document or binary, and the header the rest. */
async function convert(job: Job, sink: TextSink, conversion: Conversion): Promise<void> {
  if (job.mimeType === 'application/pdf') {
    const { readPdf } = await import('./documents/pdf.ts');
    return readPdf(job, sink, conversion);
  }
  if (mayBeOffice(job.mimeType)) {
    const { readOffice } = await import('./documents/office.ts');
    return readOffice(job, sink, conversion);
  }
  const declared = job.contentType.split(/[;,]/)[0]?.trim().toLowerCase() ?? '';
  const isVague = job.url !== undefined && VAGUE_TYPES.includes(declared);
  const { text, charset } = await readText(job, isVague || /html|xml/.test(declared));
  if (charset !== UTF_8) conversion.notes.push(`It was read as ${charset}.`);
  const looksLikeHtml = /<(!doctype html|html|head|body)\b/i.test(text.slice(0, 1024));
  if (declared.includes('html') || (isVague && looksLikeHtml)) {
    const { extractHtml } = await import('./html/html-extractor.ts');
    return extractHtml(text, job, sink, conversion);
  }
  // JSON stays as it was sent: parsing it would round its large numbers.
  if (declared.includes('json')) conversion.format = 'json';
  sink.write(text);
}

function readText(
  { path, mimeType, contentType }: Job,
  isMarkup: boolean,
): ReturnType<typeof decodeText> {
  const bytes = readFileSync(path);
  const claimsText = /html|charset=/i.test(contentType);
  if (!looksLikeText(bytes) && !(mimeType === 'application/octet-stream' && claimsText)) {
    throw unreadableType(mimeType);
  }
  return decodeText(bytes, contentType, isMarkup);
}
