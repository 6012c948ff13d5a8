import { z } from 'zod';
import { httpUrl } from './common.schema.ts';

const share = z.number().min(0).max(1);

const required = z.strictObject({
  enabled: z.boolean(),
  max_chunk_len: z.int().min(100).max(20_000),
  chunk_overlap: z.int().min(0),
  max_results: z.int().min(1).max(100),
  vector_weight: share,
  text_weight: share,
  min_score: share,
  embedding_provider: z.string().min(1),
  embedding_model: z.string().min(1),
  embedding_api_base: httpUrl.optional(),
});
export type MemoryConfig = z.output<typeof required>;

/** One level. Platform, tenant and agent merge per key. */
export const memory = required.partial();

export const MEMORY_DEFAULTS: MemoryConfig = {
  enabled: true,
  max_chunk_len: 1_000,
  chunk_overlap: 200,
  max_results: 6,
  vector_weight: 0.7,
  text_weight: 0.3,
  min_score: 0,
  embedding_provider: 'openai',
  embedding_model: 'text-embedding-3-small',
};

export const contextFiles = z
  .record(z.string().regex(/^[\w-]+\.md$/, 'must be a file name such as SOUL.md'), z.string())
  .default({});
