import type { Clock } from '#concurrency';
import type { Snapshot } from '#config';
import type { Database, Sql } from '#event-store';
import type { Scrubber } from '#scrubber';

import { Embedder } from './embedding/embedder.ts';
import type { Embed } from './embedding/embedding.ts';
import { ExactScanSearch } from './embedding/exact-scan-search.ts';
import { PgvectorSearch } from './embedding/pgvector-search.ts';
import { QueryEmbedder } from './embedding/query-embedder.ts';
import type { VectorSearch } from './embedding/vector-search.ts';
import { ContextFileStore } from './files/context-files-store.ts';
import { DatabaseFiles } from './files/database-files.ts';
import { ShownRedactions } from './files/shown-redactions.ts';
import { GraphStore } from './graph/graph-store.ts';
import { MemoryStore } from './memory/memory-store.ts';
import { IndexCache } from './search/index-cache.ts';
import { Searcher } from './search/searcher.ts';
import { SkillCopies } from './skills/skill-copies.ts';
import { SkillStore } from './skills/skill-store.ts';
import { DocumentStore } from './store/document-store.ts';
import { storedId } from './store/scope.ts';
import { WriteQueue } from './store/write-queue.ts';
import { VaultStore } from './vault/vault-store.ts';

export interface KnowledgeDeps {
  database: Database;
  volumeRoot: string;
  clock: Clock;
  embed: Embed;
  snapshotOf: (tenant: string) => Snapshot | Promise<Snapshot>;
  scrubberOf: (tenant: string) => Scrubber | Promise<Scrubber>;
}

/** Everything that the knowledge tools and routes use, wired once for a process. */
export class Knowledge {
  readonly sql: Sql;
  readonly clock: Clock;
  readonly scrubberOf: KnowledgeDeps['scrubberOf'];
  readonly shownRedactions: ShownRedactions;
  readonly embedder: Embedder;
  readonly searcher: Searcher;
  readonly memory: MemoryStore;
  readonly files: DatabaseFiles;
  readonly vault: VaultStore;
  readonly graph: GraphStore;
  readonly skills: SkillStore;
  readonly skillCopies: SkillCopies;
  private readonly indexes: IndexCache;
  private chosenSearch?: VectorSearch;

  constructor(private readonly deps: KnowledgeDeps) {
    const { database, scrubberOf } = deps;
    const vectorSearch = (): Promise<VectorSearch> => this.vectorSearch();
    const embedder = new Embedder({ ...deps, vectorSearch });
    const queue = new WriteQueue(database);
    const documents = new DocumentStore({ queue, scrubberOf, onChange: () => embedder.wake() });
    this.sql = database;
    this.clock = deps.clock;
    this.scrubberOf = scrubberOf;
    this.shownRedactions = new ShownRedactions(database);
    this.embedder = embedder;
    this.indexes = new IndexCache(database);
    this.searcher = new Searcher({
      sql: database,
      indexes: this.indexes,
      embedder,
      queryEmbedder: new QueryEmbedder(deps.embed),
      vectorSearch,
      scrubberOf,
    });
    this.memory = new MemoryStore(database, documents);
    this.files = new DatabaseFiles(new ContextFileStore(database, queue), this.memory);
    this.vault = new VaultStore(database, documents);
    this.graph = new GraphStore(database, documents);
    this.skillCopies = new SkillCopies(database, queue, deps.volumeRoot);
    this.skills = new SkillStore(database, queue, (tenant, slug) =>
      this.skillCopies.syncAll(tenant, slug),
    );
  }

  /**
   * Removes one person's context files, memory, episodes, personal vault and graph, and skills,
   * public ones included. It may be run again.
   */
  async eraseUser(tenant: string, userId: string): Promise<void> {
    const values = [tenant, storedId(userId)];
    const where = {
      scopes: `user_id = $2 AND (user_id <> '' OR corpus = 'memory')`,
      context_files: 'user_id = $2',
      skills: `owner_user = $2 AND owner_agent <> ''`,
      skill_copies: 'user_id = $2',
    };
    const { scopes, skills } = await this.deps.database.transaction(async (tx) => {
      const remove = <Row>(table: keyof typeof where, column: string): Promise<Row[]> =>
        tx.query<Row>(
          `DELETE FROM knowledge.${table} WHERE tenant = $1 AND ${where[table]} RETURNING tenant, ${column}`,
          values,
        );
      await remove('context_files', 'name');
      await remove('skill_copies', 'slug');
      return {
        scopes: await remove<{ id: number }>('scopes', 'id'),
        skills: await remove<{ tenant: string; slug: string }>('skills', 'slug'),
      };
    });
    for (const { id } of scopes) this.indexes.forget(tenant, id);
    for (const { tenant, slug } of skills) await this.skillCopies.syncAll(tenant, slug);
  }

  private async vectorSearch(): Promise<VectorSearch> {
    const { database } = this.deps;
    this.chosenSearch ??=
      (await PgvectorSearch.ifInstalled(database)) ?? new ExactScanSearch(database);
    return this.chosenSearch;
  }
}
