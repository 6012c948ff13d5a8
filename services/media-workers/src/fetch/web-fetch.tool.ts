import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { ok, refuse } from '#contracts';
import { defineTool, markUntrusted } from '#tool-kit';
import type { Workspace } from '#workspace';
import { cutText } from '../text.splitter.ts';
import { domainPolicy } from './domain.policy.ts';
import type { ExtractorPool } from './extraction/extractor.pool.ts';
import { asToolFailure, openUrl } from './page.download.ts';

const DOWNLOAD_BYTES_MAX = 20 * 1024 * 1024;
const DOWNLOAD_MS_MAX = 30_000;
const CHARACTERS_DEFAULT = 60_000;
const CHARACTERS_MAX = 200_000;
const ERROR_PAGE_LENGTH_MAX = 2_000;
const TITLE_LENGTH_MAX = 300;

export const webFetchTool = defineTool({
  name: 'web_fetch',
  description:
    "Fetch a URL and return the page's main content as Markdown. Also reads JSON, text and PDF.",
  capability: 'read-only',
  groups: ['web'],
  aliases: ['WebFetch'],
  timeoutMs: 90_000,
  input: z.strictObject({
    url: z.string().min(1).max(8_192).describe('An http or https URL.'),
    extractMode: z.enum(['markdown', 'text']).default('markdown'),
    maxChars: z
      .int()
      .min(100)
      .default(CHARACTERS_DEFAULT)
      .describe('A longer page is cut here, and saved whole in the workspace.'),
  }),
  settings: domainPolicy,
  async run(args, { snapshot, settings, workspace, signal }, uses: { extractor: ExtractorPool }) {
    const limits = { signal, timeoutMs: DOWNLOAD_MS_MAX, bytesMax: DOWNLOAD_BYTES_MAX };
    const reply = await openUrl(args.url, snapshot, settings, limits).catch(asToolFailure);
    const bytes = await buffer(reply.body).catch(asToolFailure);
    const { status } = reply;
    const url = withoutCredentials(reply.url);
    const contentType = reply.headers['content-type'] ?? '';
    const download = { bytes, contentType, url, mode: args.extractMode };
    const extracted = await uses.extractor.extract(download, signal);
    if (status >= 300) {
      const said = extracted.ok ? cutText(extracted.value.text, ERROR_PAGE_LENGTH_MAX) : '';
      const message = `${new URL(url).host} answered HTTP ${status}. Check the URL or try another.`;
      if (said === '') return refuse('tool_failed', message);
      const error = { code: 'tool_failed', message } as const;
      return ok({ forLlm: `${message}\n${markUntrusted(said, url)}`, error });
    }
    if (!extracted.ok) return extracted;

    const { format, text } = extracted.value;
    const title = cutText(extracted.value.title, TITLE_LENGTH_MAX);
    const mark = (body: string): string =>
      markUntrusted(title ? `Title: ${title}\n\n${body}` : body, url);
    const shown = cutText(text, Math.min(args.maxChars, CHARACTERS_MAX));
    const structured = { url, status, format, length: text.length };
    if (text === '') {
      return ok({
        forLlm: `${mark('')}\nThe page has no text. It may need JavaScript.`,
        structured,
      });
    }
    if (shown.length === text.length) return ok({ forLlm: mark(text), structured });
    const path = await saveOverflow(workspace, mark(text), signal);
    const notice =
      `This is the first ${shown.length} of ${text.length} characters. ` +
      `The whole text is saved in the workspace as ${path}: use read_file.`;
    const forLlm = `${mark(shown)}\n${notice}`;
    return ok({ forLlm, structured: { ...structured, path }, truncated: true });
  },
});

function withoutCredentials(text: string): string {
  return Object.assign(new URL(text), { username: '', password: '' }).href;
}

async function saveOverflow(workspace: Workspace, text: string, signal: AbortSignal) {
  const bytes = Buffer.from(text);
  const hash = createHash('sha256').update(bytes).digest('hex').slice(0, 16);
  const { path } = await workspace.write(`web-fetch/${hash}.md`, bytes, { signal });
  return path;
}
