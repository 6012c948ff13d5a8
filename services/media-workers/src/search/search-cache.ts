import { createHash } from 'node:crypto';
import { cacheBytes, jsonBytes, TenantCache } from '#concurrency';
import type { Answer } from '../chain/chain-runner.ts';
import type { SearchHit } from './search.types.ts';

const KEPT_MS = 15 * 60_000;

type Entry = { answer: Answer<SearchHit[]>; expiresAt: number };

export class SearchCache {
  private readonly entries = new TenantCache<Entry>(cacheBytes('searches'), KEPT_MS);

  constructor(private readonly now: () => number = Date.now) {}

  get(tenant: string, search: unknown): Entry['answer'] | undefined {
    const entry = this.entries.get(tenant, digest(search));
    return entry && this.now() < entry.expiresAt ? entry.answer : undefined;
  }

  set(tenant: string, search: unknown, answer: Entry['answer']): void {
    // A copy, since a snippet that was sliced from a page keeps the whole page alive.
    const entry = { answer: structuredClone(answer), expiresAt: this.now() + KEPT_MS };
    this.entries.set(tenant, digest(search), entry, jsonBytes(answer));
  }
}

const digest = (search: unknown): string =>
  createHash('sha256').update(JSON.stringify(search)).digest('base64');
