import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Answer } from '../chain/chain.runner.ts';
import type { SearchHit } from './search.types.ts';

const KEPT_MS = 15 * 60_000;
const SEARCHES_PER_TENANT_MAX = 100;
const TENANTS_MAX = 200;

type Entry = { answer: Answer<SearchHit[]>; expiresAt: number };

/** Each tenant has its own entries, so none can see or evict another's. */
export class SearchCache {
  private readonly tenants = new LRUCache<string, LRUCache<string, Entry>>({ max: TENANTS_MAX });

  constructor(private readonly now: () => number = Date.now) {}

  get(tenant: string, search: unknown): Entry['answer'] | undefined {
    const entry = this.tenants.get(tenant)?.get(digest(search));
    return entry && this.now() < entry.expiresAt ? entry.answer : undefined;
  }

  set(tenant: string, search: unknown, answer: Entry['answer']): void {
    const entries = this.tenants.get(tenant) ?? new LRUCache({ max: SEARCHES_PER_TENANT_MAX });
    entries.set(digest(search), { answer, expiresAt: this.now() + KEPT_MS });
    this.tenants.set(tenant, entries);
  }
}

const digest = (search: unknown): string =>
  createHash('sha256').update(JSON.stringify(search)).digest('base64');
