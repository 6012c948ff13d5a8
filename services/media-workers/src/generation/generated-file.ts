import { Fault, isFault, type Units } from '#contracts';
import type { Adapter, Chain } from '../chain/chain.types.ts';
import { networkFailure, ProviderFailure } from '../chain/provider-failure.ts';
import type { ProviderHttp } from '../chain/provider-http.ts';
import { pollUntil } from '../chain/provider-poll.ts';
import { type Content, spool, type SpooledFile } from '../files/spool.ts';

export type MediaKind = 'image' | 'audio' | 'video';

/** A file that waits at the provider. It is a function so that a download can be tried again. */
export type Download = () => Content | Promise<Content>;

export type Generator<Request> = Adapter<Request, Buffer | Download>;
export type GenerationChain<Request> = Chain<Request, SpooledFile>;

/** Takes in what a provider sent, and fails if that is not the kind of file that was asked for. */
async function receive(kind: MediaKind, content: Content): Promise<SpooledFile> {
  const file = await spool(content);
  if (file.mimeType.startsWith(`${kind}/`)) return file;
  await file.close();
  const found = file.size === 0 ? 'an empty file' : file.mimeType;
  throw new ProviderFailure('bad_reply', `it sent ${found} instead of ${kind}`);
}

/** What was made is paid for, so a failure here ends the call: the next provider would bill again. */
export async function collect(
  kind: MediaKind,
  http: ProviderHttp,
  download: Download,
  jobId?: string,
): Promise<SpooledFile> {
  try {
    return await pollUntil(http.signal, async () => receive(kind, await download()));
  } catch (error) {
    const { aborted, reason } = http.signal;
    if (aborted ? !isFault(reason, 'timeout') : !(error instanceof ProviderFailure)) throw error;
    const { provider, key } = http.account;
    throw new Fault(
      'tool_failed',
      `${provider} made the ${kind}${jobId ? ` as job ${jobId}` : ''}, but it could not be fetched: ` +
        `${networkFailure(error).describe(key)}. It is billed, so no other provider was tried.`,
    );
  }
}

export function producing<Request>(
  kind: MediaKind,
  generators: Generator<Request>[],
  billedFor?: (request: Request) => Units,
): Adapter<Request, SpooledFile>[] {
  return generators.map((generator) => ({
    provider: generator.provider,
    operation: 'generate_content',
    declines: generator.declines,
    get model() {
      return generator.model;
    },
    async run(request, attempt) {
      const made = await generator.run(request, attempt);
      if (billedFor) attempt.http.billed = billedFor(request);
      return Buffer.isBuffer(made) ? receive(kind, made) : collect(kind, attempt.http, made);
    },
  }));
}

export const longerThan = (lengthMax: number, text: string): string | undefined =>
  text.length > lengthMax ? `it takes at most ${lengthMax} characters` : undefined;
