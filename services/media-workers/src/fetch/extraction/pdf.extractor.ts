import { extractText, getDocumentProxy } from 'unpdf';
import { messageOf, ok, refuse, type Result } from '#contracts';
import type { Extracted } from './extraction.types.ts';

export async function extractPdf(bytes: Uint8Array): Promise<Result<Extracted>> {
  try {
    const document = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    const pages = await extractText(document).finally(() => document.loadingTask.destroy());
    const text = pages.text.join('\n\n').trim();
    if (text === '') return refuse('tool_failed', 'The PDF holds no text. It may be a scan.');
    return ok({ format: 'pdf', title: '', text });
  } catch (error) {
    return refuse('tool_failed', `The PDF could not be read: ${messageOf(error)}`);
  }
}
