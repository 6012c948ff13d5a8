import { z } from 'zod';
import type { Adapter, Chain } from '../chain/chain.types.ts';
import { bearer } from '../chain/provider-catalogue.ts';
import { ProviderFailure } from '../chain/provider-failure.ts';
import { jsonPayload } from '../chain/provider-http.ts';

export interface EmbeddingBatch {
  texts: string[];
  dimensions?: number;
}

const reply = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()).min(1) })),
});

/** Where a provider keeps its OpenAI-compatible routes, if not at its base URL. */
const COMPATIBLE_PREFIXES = new Map([
  ['dashscope', '/compatible-mode/v1'],
  ['gemini', '/openai'],
]);

export const compatibleEmbeddings = (provider: string): Adapter<EmbeddingBatch, number[][]> => ({
  provider,
  operation: 'embeddings',
  async run({ texts, dimensions }, { http, model }) {
    const path = `${COMPATIBLE_PREFIXES.get(provider) ?? ''}/embeddings`;
    const body = { model, input: texts, dimensions, encoding_format: 'float' };
    const payload = jsonPayload(http.withParams(body));
    // These routes take a bearer token, also at a provider whose own routes do not.
    const headers = { ...payload.headers, ...bearer(http.account.key) };
    const { data } = http.read(await http.send(path, { ...payload, headers }), reply);
    const byIndex = new Map(data.map(({ index, embedding }, place) => [index ?? place, embedding]));
    const vectors = texts.map((_text, index) => byIndex.get(index) ?? []);
    const length = data[0]?.embedding.length;
    if (data.length !== texts.length || vectors.some((vector) => vector.length !== length)) {
      throw new ProviderFailure(
        'bad_reply',
        'it did not give one vector of one length for each text',
      );
    }
    return vectors;
  },
});

export const embeddingsChain: Chain<EmbeddingBatch, number[][]> = {
  name: 'embeddings',
  adapters: [],
  adapterFor: compatibleEmbeddings,
  timeoutMs: 30_000,
};
