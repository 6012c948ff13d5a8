import { Pacer } from '#concurrency';
import type { Snapshot } from '#config';
import type { Sql } from '#event-store';

import { findLinks, linkKey, linkName, resolveLink } from '../markdown/wiki-links.ts';
import type { DocumentStore, StoredDocument } from '../store/document-store.ts';
import {
  digestOf,
  findScopes,
  restoredId,
  type Scope,
  type ScopeKey,
  storedId,
  storedText,
} from '../store/scope.ts';
import { draftOfNote, type Note, notePath } from './note.ts';

const LINKS_SHOWN_MAX = 20;
const LINK_CANDIDATES_MAX = 5000;

export interface SavedNote {
  doc_id: string;
  path: string;
  outcome: 'created' | 'updated' | 'unchanged';
  warning: string;
}

export interface ListedNote {
  doc_id: string;
  path: string;
  title: string;
  type: string;
  /** SHA-256 of the content as UTF-8, in hex. */
  digest: string;
}

/** A link without `doc_id` leads to no note that the reader may see. */
export interface Link {
  target: string;
  doc_id?: string;
  path?: string;
  title?: string;
}

const LISTED_COLUMNS = 'public_id AS doc_id, path, title, kind AS type, digest';

export class VaultStore {
  constructor(
    private readonly sql: Sql,
    private readonly documents: DocumentStore,
  ) {}

  /** All or nothing. A note keeps its id when it is replaced. */
  async save(snapshot: Snapshot, key: ScopeKey, notes: readonly Note[]): Promise<SavedNote[]> {
    const pacer = new Pacer();
    const parsed: ReturnType<typeof draftOfNote>[] = [];
    for (const note of notes) {
      parsed.push(draftOfNote(note));
      await pacer.pace();
    }
    return this.documents.change(snapshot, key, async (writer, indexing) => {
      const rows = await writer.tx.query<ListedNote>(
        `SELECT ${LISTED_COLUMNS} FROM knowledge.documents WHERE scope_id = $1 AND path = ANY($2)`,
        [writer.scope.id, parsed.map(({ draft }) => storedId(draft.path))],
      );
      const known = new Map(rows.map((row) => [restoredId(row.path), row]));
      const changed = parsed
        .map(({ draft }) => draft)
        .filter(({ path, content, title, kind }) => {
          const old = known.get(path);
          return old?.digest !== digestOf(content) || old.title !== title || old.type !== kind;
        });
      const ids = await writer.save(changed, indexing);
      return parsed.map(({ draft: { path }, warning = '' }): SavedNote => {
        const doc_id = ids.get(path) ?? known.get(path)?.doc_id ?? '';
        if (!ids.has(path)) return { doc_id, path, outcome: 'unchanged', warning };
        return { doc_id, path, outcome: known.has(path) ? 'updated' : 'created', warning };
      });
    });
  }

  /** In order of path, from the first one past `after`. */
  async list(key: ScopeKey, after: string, limit: number): Promise<ListedNote[]> {
    const [scope] = await findScopes(this.sql, [key]);
    const rows = await this.sql.query<ListedNote>(
      `SELECT ${LISTED_COLUMNS} FROM knowledge.documents
       WHERE scope_id = $1 AND path > $2 ORDER BY path LIMIT $3`,
      [scope?.id, storedId(after), limit],
    );
    return rows.map((row) => ({ ...row, path: restoredId(row.path) }));
  }

  remove(snapshot: Snapshot, key: ScopeKey, paths: readonly string[]): Promise<number> {
    return this.documents.change(snapshot, key, (writer) => writer.remove(paths.map(notePath)));
  }

  /** Resolved when read, so that the order of an import does not matter. */
  async linksOf(document: StoredDocument, text: string, scopes: readonly Scope[]): Promise<Link[]> {
    const targets = (await findLinks(text)).slice(0, LINKS_SHOWN_MAX);
    if (targets.length === 0) return [];
    const names = targets.flatMap((target) => [linkName(target), linkKey(target)]).map(storedText);
    const notes = await this.sql.query<ListedNote & { scope_id: number; names: string[] }>(
      `SELECT ${LISTED_COLUMNS}, scope_id, names FROM knowledge.documents
       WHERE scope_id = ANY($1) AND names <> '{}' AND names && $2 ORDER BY path LIMIT $3`,
      [scopes.map(({ id }) => id), names, LINK_CANDIDATES_MAX],
    );
    const neighbours = notes.filter(({ scope_id }) => scope_id === document.scope_id);
    return targets.map((target) => {
      const note =
        resolveLink(target, document.path, neighbours) ?? resolveLink(target, document.path, notes);
      return note
        ? { target, doc_id: note.doc_id, path: note.path, title: note.title }
        : { target };
    });
  }
}
