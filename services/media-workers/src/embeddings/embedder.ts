import { own, type Snapshot } from '#config';
import { type EmbedReply, type EmbedRequest, Fault } from '#contracts';
import type { ToolContext } from '#tool-kit';
import type { ChainRunner } from '../chain/chain-runner.ts';
import { accountOf } from '../chain/provider-account.ts';
import { compatibleEmbeddings, embeddingsChain } from './embeddings-chain.ts';

const TEXT_COUNT_MAX = 64;
const DASHSCOPE_BATCH_SIZE = 10;
const EMBED_MS_MAX = 60_000;

/** Embeds texts in as few requests as the provider allows. */
export async function embed(
  runner: ChainRunner,
  snapshot: Snapshot,
  { provider, model, api_base, texts, dimensions }: EmbedRequest,
  meter?: ToolContext['meter'],
): Promise<EmbedReply> {
  if (texts.length > TEXT_COUNT_MAX || texts.some((text) => text === '')) {
    throw new Fault('bad_request', `Send at most ${TEXT_COUNT_MAX} texts, and no empty one.`);
  }
  const tenancy = await runner.tenancy(snapshot);
  const otherUrl = api_base || undefined;
  if (!accountOf(tenancy, provider, otherUrl).ok) return { configured: false, vectors: [] };

  const steps = [{ adapter: compatibleEmbeddings(provider), settings: { model }, otherUrl }];
  const signal = AbortSignal.timeout(EMBED_MS_MAX);
  const batchSize = batchSizeOf(snapshot, provider);
  const vectors: string[] = [];
  for (let start = 0; start < texts.length; start += batchSize) {
    const request = { texts: texts.slice(start, start + batchSize), dimensions };
    const answer = await runner.run({
      chain: embeddingsChain,
      steps,
      request,
      tenancy,
      signal,
      meter,
    });
    if (!answer.ok) throw new Fault('unavailable', answer.error.message);
    vectors.push(...answer.value.output.map(pack));
  }
  return { configured: true, vectors };
}

function batchSizeOf({ config, platform }: Snapshot, provider: string): number {
  return (
    own(config.providers, provider)?.embedding_batch_size ??
    own(platform.providers, provider)?.embedding_batch_size ??
    (provider === 'dashscope' ? DASHSCOPE_BATCH_SIZE : TEXT_COUNT_MAX)
  );
}

function pack(vector: number[]): string {
  const bytes = Buffer.alloc(vector.length * 4);
  vector.forEach((value, index) => bytes.writeFloatLE(value, index * 4));
  return bytes.toString('base64');
}
