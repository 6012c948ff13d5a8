import { createHash } from 'node:crypto';
import { z } from 'zod';
import { isFault, type JsonObject, ok, refuse, type Result } from '#contracts';
import { defineTool, markUntrusted, type ToolContext, type ToolOutput } from '#tool-kit';
import { domainPolicy } from './domain-policy.ts';
import type { Extracted } from './extraction/extraction.types.ts';
import type { Copy, ExtractorPool } from './extraction/extractor-pool.ts';
import { asToolFailure, openUrl } from './page-download.ts';
import { rangeFields } from './range-fields.ts';

const DOWNLOAD_BYTES_MAX = 20 * 1024 * 1024;
const DOWNLOAD_MS_MAX = 30_000;
const CHARACTERS_DEFAULT = 60_000;
const CHARACTERS_MAX = 200_000;
const ERROR_PAGE_LENGTH_MAX = 2_000;
/** Links, margins and unpacking can make a text far longer than its source. */
const TEXT_BYTES_MAX = 32 * 1024 * 1024;

export const webFetchTool = defineTool({
  name: 'web_fetch',
  description:
    "Fetch a URL and return the page's main content as Markdown. Also reads JSON, text, PDF and Office files.",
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
    fullPage: z.boolean().default(false).describe('All visible text, not only the main content.'),
    ...rangeFields,
  }),
  settings: domainPolicy,
  async run(args, context, uses: { extractor: ExtractorPool }) {
    const { snapshot, settings, signal } = context;
    const limits = { signal, timeoutMs: DOWNLOAD_MS_MAX, bytesMax: DOWNLOAD_BYTES_MAX };
    const reply = await openUrl(args.url, snapshot, settings, limits).catch(asToolFailure);
    const { status } = reply;
    const url = withoutCredentials(reply.url);
    const request = {
      url,
      contentType: reply.headers['content-type'] ?? '',
      mode: args.extractMode,
      pagesMax: Infinity,
    };
    const read = async (copy: Copy): Promise<Result<ToolOutput>> => {
      if (status >= 300) {
        const bounds = { headLength: ERROR_PAGE_LENGTH_MAX, bytesMax: 4 * ERROR_PAGE_LENGTH_MAX };
        return failure(
          url,
          status,
          await copy.extract({ ...request, ...bounds, offset: 0 }, signal),
        );
      }
      const { fullPage, offset, pages, maxChars } = args;
      const bounds = { headLength: Math.min(maxChars, CHARACTERS_MAX), bytesMax: TEXT_BYTES_MAX };
      const part = { fullPage, offset, pages: pages?.toString() };
      const extracted = await copy.extract({ ...request, ...bounds, ...part }, signal);
      return extracted.ok
        ? present({ url, status, offset, copy }, extracted.value, context)
        : extracted;
    };
    return uses.extractor.withCopy(snapshot.tenant, reply.body, read).catch((error: unknown) => {
      reply.cancel();
      return asToolFailure(error);
    });
  },
});

function withoutCredentials(text: string): string {
  return Object.assign(new URL(text), { username: '', password: '' }).href;
}

function failure(url: string, status: number, page: Result<Extracted>): Result<ToolOutput> {
  const message = `${new URL(url).host} answered HTTP ${status}. Check the URL or try another.`;
  if (!page.ok || page.value.head === '') return refuse('tool_failed', message);
  const error = { code: 'tool_failed', message } as const;
  return ok({ forLlm: `${message}\n${markUntrusted(page.value.head, url)}`, error });
}

async function present(
  { url, status, offset, copy }: { url: string; status: number; offset: number; copy: Copy },
  { format, title, head, length, pageCount, headingsLength, isCut, notes, sha256 }: Extracted,
  context: Pick<ToolContext, 'workspace' | 'signal'>,
): Promise<Result<ToolOutput>> {
  if (format === 'pdf' && offset === 0 && length <= headingsLength && !isCut) {
    return refuse('tool_failed', ['The PDF holds no text.', ...notes].join(' '));
  }
  const marked = markUntrusted(title ? `Title: ${title}\n\n${head}` : head, url);
  const structured: JsonObject = {
    url,
    status,
    format,
    length,
    ...(pageCount && { page_count: pageCount }),
  };
  const said = length === 0 ? ['The page has no text. It may need JavaScript.'] : [];
  if (head.length < length) {
    const path = await save(marked, sha256, copy, context);
    const where = path
      ? `${isCut ? 'That' : 'The whole'} text is saved in the workspace as ${path}: use read_file.`
      : `The workspace is full, so repeat the call with \`offset: ${offset + head.length}\` for more.`;
    said.push(`This is the first ${head.length} of ${length} characters. ${where}`);
    if (path) structured.path = path;
  }
  const forLlm = [marked, ...said, ...notes].join('\n');
  return ok({ forLlm, structured, truncated: isCut || head.length < length });
}

/** The rest goes from disk to disk, before the mark's last line. Undefined if there is no room. */
async function save(
  marked: string,
  textDigest: string,
  copy: Copy,
  { workspace, signal }: Pick<ToolContext, 'workspace' | 'signal'>,
): Promise<string | undefined> {
  const end = marked.lastIndexOf('\n');
  async function* whole(): AsyncGenerator<string | Buffer> {
    yield marked.slice(0, end);
    yield* copy.rest();
    yield marked.slice(end);
  }
  const hash = createHash('sha256').update(marked).update(textDigest).digest('hex');
  const name = `web-fetch/${hash.slice(0, 16)}.md`;
  try {
    return (await workspace.write(name, whole(), { signal })).path;
  } catch (error) {
    if (isFault(error, 'quota_exceeded')) return undefined;
    throw error;
  }
}
