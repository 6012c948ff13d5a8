import { z } from 'zod';
import { settingsFor } from '#config';
import { Fault, ok, refuse, type Result } from '#contracts';
import type { ToolContext, ToolOutput } from '#tool-kit';
import { type ChainContext, type ChainRunner, withNotes } from '../chain/chain-runner.ts';
import { domainPolicy } from '../fetch/domain-policy.ts';
import { asToolFailure, openUrl } from '../fetch/page-download.ts';
import { type MediaFile, openMediaFile } from '../files/media-file.ts';
import { spool } from '../files/spool.ts';
import type { Reading, ReadingChain } from './reading.types.ts';

const DOWNLOAD_BYTES_MAX = 100 * 1024 * 1024;
const DOWNLOAD_MS_MAX = 120_000;
const CUT_NOTE =
  "The answer is incomplete: it was cut off here, at the provider's limit. Ask again with a " +
  'prompt for the part that follows, or for less.';

export const sourceFields = {
  path: z.string().min(1).optional().describe('The file, relative to the workspace.'),
  media_id: z.string().min(1).optional().describe('Another name for path.'),
};
export const SOURCE_PATHS = Object.keys(sourceFields);

export const urlField = z.string().min(1).max(8_192).optional().describe('Instead of a path.');

export const promptField = (fallback: string): z.ZodDefault<z.ZodString> =>
  z.string().min(1).max(32_000).default(fallback).describe('What you want to know.');

type Source = { path?: string; media_id?: string; url?: string };
type SourceContext = Pick<ToolContext, 'workspace' | 'snapshot' | 'caller' | 'signal'>;

/** Opens the one file that the arguments name, checks its size, and closes it after use. */
export async function withSource(
  source: Source,
  context: SourceContext,
  bytesMax: number,
  use: (file: MediaFile) => Promise<Result<ToolOutput>>,
): Promise<Result<ToolOutput>> {
  const named = new Set([source.path, source.media_id, source.url].filter(Boolean));
  const [name] = named;
  if (name === undefined || named.size > 1) {
    return refuse('invalid_arguments', 'Name exactly one file, with its workspace path in `path`.');
  }
  const file = source.url
    ? await download(name, context, bytesMax).catch(asToolFailure)
    : await openMediaFile(context.workspace, name, bytesMax);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}

/** The domain policy of web_fetch holds here too, or these tools would be a way around it. */
async function download(url: string, context: SourceContext, bytesMax: number): Promise<MediaFile> {
  const { snapshot, caller, signal } = context;
  const policy = domainPolicy.parse(
    settingsFor(snapshot, caller.context.agent_id, 'web_fetch').value,
  );
  const limits = { timeoutMs: DOWNLOAD_MS_MAX, bytesMax: Math.min(bytesMax, DOWNLOAD_BYTES_MAX) };
  const reply = await openUrl(url, snapshot, policy, { ...limits, signal });
  if (reply.status >= 300) {
    reply.cancel();
    throw new Fault('tool_failed', `${new URL(reply.url).host} answered HTTP ${reply.status}.`);
  }
  return { ...(await spool(reply.body)), name: 'The file at that URL' };
}

export const wrongType = (file: MediaFile, expected: string): Result<never> =>
  refuse('tool_failed', `${file.name} is ${file.mimeType} by its content, not ${expected}.`);

export async function askProviders(
  runner: ChainRunner,
  context: ChainContext,
  chain: ReadingChain,
  reading: Reading,
): Promise<Result<ToolOutput>> {
  const answer = await runner.runFor(context, chain, reading);
  if (!answer.ok) return answer;
  const { output, notes } = answer.value;
  const forLlm = withNotes(output.text, output.isCut ? [...notes, CUT_NOTE] : notes);
  return ok({ forLlm, truncated: output.isCut });
}
