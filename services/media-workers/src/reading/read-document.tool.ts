import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { documentParserFor } from '#config';
import { ok } from '#contracts';
import { defineTool } from '#tool-kit';
import type { ChainRunner } from '../chain/chain.runner.ts';
import { chainSettings } from '../chain/chain.settings.ts';
import { decodeText } from '../files/charset.decoder.ts';
import type { MediaFile } from '../files/media-file.ts';
import { cutText } from '../text.splitter.ts';
import { type DocumentParser, type DocumentText, TEXT_BYTES_MAX } from './document.parser.ts';
import { documentReadingChain } from './reading.chains.ts';
import {
  askProviders,
  promptField,
  SOURCE_PATHS,
  sourceFields,
  withSource,
  wrongType,
} from './reading.source.ts';

const FILE_BYTES_MAX = 20 * 1024 * 1024;
const DOCUMENT_TYPES = /^(text\/|image\/|application\/(pdf|epub|vnd\.(openxml|oasis)))/;
const CUT_NOTICE = '\n[The text was cut here because the document is long.]';

export const readDocumentTool = defineTool({
  name: 'read_document',
  description: 'Get the text of a PDF, DOCX, scanned image or text file, or ask about it.',
  capability: 'read-only',
  groups: ['media'],
  paths: SOURCE_PATHS,
  timeoutMs: 1_800_000,
  input: z.strictObject({
    ...sourceFields,
    prompt: promptField('Give the full text of this document.'),
  }),
  settings: chainSettings(documentReadingChain),
  run: ({ prompt, ...source }, context, uses: { runner: ChainRunner; parser: DocumentParser }) =>
    withSource(source, context, FILE_BYTES_MAX, async (file) => {
      if (!DOCUMENT_TYPES.test(file.mimeType)) return wrongType(file, 'a document');
      const local =
        file.mimeType === 'text/plain'
          ? await readPlainText(file)
          : await uses.parser.extract(file, documentParserFor(context.snapshot), context.signal);
      if (!local) return askProviders(uses.runner, context, documentReadingChain, { prompt, file });
      const { text, truncated } = local;
      return ok({ forLlm: truncated ? text + CUT_NOTICE : text, truncated });
    }),
});

async function readPlainText(file: MediaFile): Promise<DocumentText> {
  const whole = decodeText(await buffer(file.chunks()), '', false);
  const text = cutText(whole, TEXT_BYTES_MAX);
  return { text, truncated: text.length < whole.length };
}
