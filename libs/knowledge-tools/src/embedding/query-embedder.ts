import { LRUCache } from 'lru-cache';

import type { Snapshot } from '#config';
import { headOf, isFault, messageOf, ok, refuse, type Result } from '#contracts';

import { type Embed, type EmbeddingModel, toUnitLength } from './embedding.ts';

const QUERY_TIMEOUT_MS = 3000;
const QUERY_CHARACTERS_MAX = 4000;
const VERDICTS_MAX = 10_000;
const VERDICT_MS = 10_000;

/** Remembers for a while that a provider is absent or silent, so that searches do not wait for it. */
export class QueryEmbedder {
  private readonly verdicts = new LRUCache<string, Result<never>>({
    max: VERDICTS_MAX,
    ttl: VERDICT_MS,
  });

  constructor(private readonly embed: Embed) {}

  async vectorOf(
    { tenant, revision }: Snapshot,
    model: EmbeddingModel,
    text: string,
  ): Promise<Result<Float32Array>> {
    const key = `${tenant} ${revision} ${model.id}`;
    const known = this.verdicts.get(key);
    if (known) return known;
    try {
      const texts = [headOf(text, QUERY_CHARACTERS_MAX)];
      const [vector] =
        (await this.embed({ tenant, model, texts, timeoutMs: QUERY_TIMEOUT_MS })) ?? [];
      if (vector) return ok(toUnitLength(vector));
      const absent = refuse('not_found', 'no embedding provider is configured.');
      this.verdicts.set(key, absent);
      return absent;
    } catch (error) {
      const failed = refuse('unavailable', `the embedding provider failed. ${messageOf(error)}`);
      if (isFault(error, 'timeout')) this.verdicts.set(key, failed);
      return failed;
    }
  }
}
