import { afterAll, beforeAll, expect, it } from '@jest/globals';

import { pause } from '#concurrency';

import { itEmbeds } from '../testing/embedding.suite.ts';
import { type KnowledgeHost, startKnowledge } from '../testing/knowledge-host.ts';

let host: KnowledgeHost;

beforeAll(async () => {
  const prefix = process.env.TOOLPLANE_PGVECTOR_DIR ?? '/opt/toolplane-pgvector';
  process.env.TOOLPLANE_PROGRAM_PATH = `${prefix}/bin:${process.env.PATH}`;
  host = await startKnowledge({ withPgvector: true });
}, 120_000);
afterAll(() => host.stop());

itEmbeds(() => host);

it('searches a large scope through an HNSW index', async () => {
  // Entries with near numbers get near vectors, and a query in words shares no keyword with any.
  const vectorOf = (number: number) =>
    Float32Array.from({ length: 1536 }, (_, axis) =>
      Math.sin((number * (axis + 1)) / 30_000 + axis),
    );
  const tenant = host.tenant(
    { agents: { coder: { memory: { max_chunk_len: 100 } } } },
    async ({ texts }) => texts.map((text) => vectorOf(Number(/\d+/.exec(text)?.[0] ?? 1234))),
  );
  const entries = Array.from({ length: 2500 }, (_, index) => `Entry ${index} ${'x'.repeat(60)}`);
  await tenant.as().write('MEMORY.md', entries.join('\n\n'));
  await host.embedded(tenant.name);
  const { results } = await tenant.as().search('memory_search', { query: 'twelve hundred odd' });
  expect(results[0].snippet).toBe(entries[1234]);

  const sql = `SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = 'vectors_1536'`;
  const scans = async () => (await host.database.query<{ idx_scan: number }>(sql))[0]?.idx_scan;
  // Postgres publishes its counts some seconds late.
  while ((await scans()) === 0) await pause(200);
  expect(await scans()).toBeGreaterThan(0);
}, 180_000);
