import { expect, it } from '@jest/globals';
import { Bench, keyOf } from '../testing/bench.ts';
import type { Seen } from '../testing/fake-provider.ts';
import { embed } from './embedder.ts';

const bench = new Bench();
const request = {
  tenant: '',
  provider: 'openai',
  model: 'small',
  api_base: '',
  texts: ['1', '2', '3'],
};
const run = (changes = {}) =>
  embed(bench.uses.runner, bench.snapshot, { ...request, ...changes }, bench.meter);
const shuffled = ({ json }: Seen) => {
  const data = json.input.map((text: string, index: number) => ({
    index,
    embedding: [Number(text)],
  }));
  return { json: { data: data.toReversed(), usage: { prompt_tokens: 7 * data.length } } };
};

it('sends batches, and gives the vectors in the order of the texts', async () => {
  bench.giveKeys('openai');
  bench.platform.providers.openai.embedding_batch_size = 2;
  bench.fake.on('POST /openai/embeddings', shuffled);
  const { vectors } = await run();
  expect(vectors.map((vector) => Buffer.from(vector, 'base64').readFloatLE())).toEqual([1, 2, 3]);
  expect(bench.used.sort()).toEqual(['openai 14 input_tokens', 'openai 7 input_tokens']);
  expect(bench.fake.seen[0]!.headers.authorization).toBe(`Bearer ${keyOf('openai')}`);
  expect(bench.fake.seen.map(({ json }) => json)).toEqual([
    { model: 'small', input: ['1', '2'], encoding_format: 'float' },
    { model: 'small', input: ['3'], encoding_format: 'float' },
  ]);
});

it("reaches Gemini's compatible route, with a bearer token", async () => {
  bench.giveKeys('gemini');
  bench.fake.on('POST /gemini/openai/embeddings', shuffled);
  expect((await run({ provider: 'gemini' })).vectors).toHaveLength(3);
  expect(bench.fake.seen[0]!.headers.authorization).toBe(`Bearer ${keyOf('gemini')}`);
});

it('says when there is no key, though a server of your own needs none', async () => {
  bench.fake.on('POST /local/embeddings', shuffled);
  expect(await run()).toEqual({ configured: false, vectors: [] });
  expect((await run({ provider: 'local' })).vectors).toHaveLength(3);
});

it('refuses a reply that lacks a vector', async () => {
  bench.fake.on('POST /local/embeddings', { json: { data: [{ index: 0, embedding: [1] }] } });
  await expect(run({ provider: 'local' })).rejects.toThrow('one vector');
});

it('puts api_base through the egress guard', async () => {
  bench.platform.network.allow_private = [];
  await expect(run({ api_base: bench.fake.url })).rejects.toThrow('loopback');
  expect(bench.fake.seen).toEqual([]);
});
