import { readFileSync } from 'node:fs';
import { getDocumentProxy } from 'unpdf';
import { Fault, messageOf } from '#contracts';
import type { Conversion, Job } from '../extraction.types.ts';
import { SinkFull, type TextSink } from '../text-sink.ts';
import { eachPage, spellNumbers } from './pages.ts';
import { layOut, type Piece } from './pdf-layout.ts';

const STREAM_BYTES_MAX = 32 * 2 ** 20;
const PAGE_PIECES_MAX = 50_000;
const PAGES_BETWEEN_CLEANUPS = 50;

type PdfDocument = Awaited<ReturnType<typeof getDocumentProxy>>;
type PdfPage = Awaited<ReturnType<PdfDocument['getPage']>>;
type TextContent = Awaited<ReturnType<PdfPage['getTextContent']>>;
type TextItem = Pick<
  Extract<TextContent['items'][number], { str: string }>,
  'str' | 'dir' | 'width'
> & {
  transform: number[];
};

/** What pdf.js gets over without a word, leaving text out. */
interface Troubles {
  isTooLarge: boolean;
  lacksCharacterMap: boolean;
}

export async function readPdf(job: Job, sink: TextSink, conversion: Conversion): Promise<void> {
  conversion.format = 'pdf';
  const troubles = { isTooLarge: false, lacksCharacterMap: false };
  const restore = boundStreams(() => (troubles.isTooLarge = true));
  let document: PdfDocument | undefined;
  try {
    document = await open(job.path, troubles);
    await writePages(document, job, sink, conversion, troubles);
  } catch (error) {
    if (error instanceof SinkFull || error instanceof Fault) throw error;
    const isLocked = (error as Error).name === 'PasswordException';
    const cause = isLocked ? 'it needs a password.' : messageOf(error);
    throw new Fault('tool_failed', `The PDF could not be read: ${cause}`);
  } finally {
    restore();
    await document?.loadingTask.destroy();
  }
}

function open(path: string, troubles: Troubles): Promise<PdfDocument> {
  class NoFiles {
    async fetch({ kind }: { kind: string }): Promise<never> {
      if (kind === 'cMapUrl') troubles.lacksCharacterMap = true;
      throw new Error('Not available.');
    }
  }
  const { buffer, byteOffset, length } = readFileSync(path);
  const whole =
    length === buffer.byteLength ? buffer : buffer.slice(byteOffset, byteOffset + length);
  const options = { verbosity: 0, useWorkerFetch: false, BinaryDataFactory: NoFiles };
  return getDocumentProxy(new Uint8Array(whole), options);
}

/**
 * pdf.js unpacks each stream whole, into buffers that the heap limit does not cover, and
 * has no bound of its own. The process runs one job at a time, so its globals can be the bound.
 */
function boundStreams(onRefusal: () => void): () => void {
  const original = { Uint8Array, DecompressionStream };
  Object.assign(globalThis, {
    // Without it pdf.js uses its own decoders, which grow a Uint8Array.
    DecompressionStream: undefined,
    Uint8Array: new Proxy(Uint8Array, {
      construct(target, args, newTarget) {
        if (typeof args[0] === 'number' && args[0] > STREAM_BYTES_MAX) {
          onRefusal();
          throw new RangeError(`a part of it unpacks to over ${STREAM_BYTES_MAX / 2 ** 20} MiB.`);
        }
        return Reflect.construct(target, args, newTarget === Uint8Array ? target : newTarget);
      },
    }),
  });
  return () => void Object.assign(globalThis, original);
}

async function writePages(
  document: PdfDocument,
  job: Job,
  sink: TextSink,
  conversion: Conversion,
  troubles: Troubles,
): Promise<void> {
  const flawed = { empty: [] as number[], partial: [] as number[] };
  const pages = { noun: 'page', count: document.numPages } as const;
  try {
    await eachPage(pages, job, sink, conversion, async (number, heading) => {
      troubles.isTooLarge = false;
      const { text, isWhole, hasAsides } = await textOfPage(document, number);
      conversion.hasAsides ||= hasAsides;
      if (!isWhole || troubles.isTooLarge) flawed.partial.push(number);
      else if (text === '') flawed.empty.push(number);
      sink.write(`${sink.isEmpty ? '' : '\n\n'}${heading()}\n\n${text}`);
      if (number % PAGES_BETWEEN_CLEANUPS === 0) await document.cleanup();
    });
  } finally {
    const { empty, partial } = flawed;
    const notes = [
      empty.length > 0 && `Pages with no text, which are blank or scanned: ${spellNumbers(empty)}.`,
      partial.length > 0 &&
        `Pages that are damaged or too dense to read in full: ${spellNumbers(partial)}.`,
      troubles.lacksCharacterMap &&
        'Text in a Chinese, Japanese or Korean font that the PDF does not map is missing.',
    ].filter((note) => note !== false);
    if (notes.length > 0)
      conversion.notes.push(
        ...notes,
        'With a provider, read_document reads such pages when they are asked for in `pages`.',
      );
    conversion.lacksText = partial.length > 0 || troubles.lacksCharacterMap;
    conversion.isCut ||= conversion.lacksText;
  }
}

async function textOfPage(
  document: PdfDocument,
  number: number,
): Promise<{ text: string; isWhole: boolean; hasAsides: boolean }> {
  const items: TextItem[] = [];
  let isWhole = true;
  let asides: TextItem[] = [];
  try {
    const page = await document.getPage(number);
    // NFKC would turn 10² into 102.
    const stream: ReadableStream<TextContent> = page.streamTextContent({
      disableNormalization: true,
    });
    const reader = stream.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      for (const item of read.value.items)
        if ('str' in item && item.str.trim() !== '') items.push(item);
      if (items.length <= PAGE_PIECES_MAX) continue;
      await reader.cancel(new Error('The page is too dense.'));
      isWhole = false;
    }
    asides = await filledIn(page);
    page.cleanup();
  } catch {
    isWhole = false;
  }
  return { text: textOf(items.concat(asides)), isWhole, hasAsides: asides.length > 0 };
}

interface Annotation {
  rect: number[];
  hidden?: boolean;
  checkBox?: boolean;
  radioButton?: boolean;
  buttonValue?: string;
  fieldValue?: string | string[] | null;
  contentsObj?: { str: string };
  subtype: string;
}

/** A form's answers and a reader's comments are not part of the page's own text. */
async function filledIn(page: PdfPage): Promise<TextItem[]> {
  const SIZE = 10;
  const annotations: Annotation[] = await page.getAnnotations();
  return annotations.flatMap((annotation) => {
    const str = annotation.hidden ? '' : wordsOf(annotation).replace(/\s+/g, ' ').trim();
    const [x = 0, bottom = 0, right = x, top = bottom] = annotation.rect;
    const transform = [SIZE, 0, 0, SIZE, x, (bottom + top) / 2 - SIZE / 3];
    const width = Math.min(right - x, (str.length * SIZE) / 2);
    return str === '' ? [] : [{ str, dir: 'ltr', width, transform }];
  });
}

function wordsOf({ subtype, fieldValue, contentsObj, ...field }: Annotation): string {
  if (field.checkBox) return fieldValue && fieldValue !== 'Off' ? '[x]' : '[ ]';
  if (field.radioButton) return fieldValue === field.buttonValue ? '[x]' : '[ ]';
  if (subtype === 'Widget') return [fieldValue ?? ''].flat().join(', ');
  const isComment = contentsObj?.str && subtype !== 'Link' && subtype !== 'Popup';
  return isComment ? `[Comment: ${contentsObj.str}]` : '';
}

/** Text at each angle is laid out apart, the most first, so that a stamp cuts through no line. */
function textOf(items: TextItem[]): string {
  const byAngle = new Map<number, Piece[]>();
  for (const { str, dir, width, transform } of items) {
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = transform;
    const step = Math.round((Math.atan2(b, a) * 12) / Math.PI) - (dir === 'ttb' ? 6 : 0);
    const [cos, sin] = [Math.cos((step * Math.PI) / 12), Math.sin((step * Math.PI) / 12)];
    const size = Math.hypot(c, d) || 1;
    const pieces = byAngle.get(step) ?? [];
    byAngle.set(step, pieces);
    pieces.push({
      text: withoutLigatures(str.trim()),
      x: x * cos + y * sin,
      y: x * sin - y * cos,
      width: dir === 'ttb' ? str.length * size : width,
      size,
      isRightToLeft: dir === 'rtl',
    });
  }
  return [...byAngle.values()]
    .sort((a, b) => b.length - a.length)
    .map(layOut)
    .join('\n\n');
}

/** Also Arabic's presentation forms, and the radicals that stand in for Chinese characters. */
const withoutLigatures = (text: string): string =>
  text.replace(/[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+/g, (run) => run.normalize('NFKC'));
