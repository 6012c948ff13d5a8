import { Any, MoreThan, Raw } from 'typeorm';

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
import { DocumentRow } from '../store/document.entity.ts';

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

const LISTED = { id: true, public_id: true, path: true, title: true, kind: true, digest: true };

const listed = ({ public_id, path, title, kind, digest }: DocumentRow): ListedNote => ({
  doc_id: public_id,
  path: restoredId(path),
  title,
  type: kind,
  digest,
});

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
      const rows = await writer.tx.repository(DocumentRow).find({
        select: LISTED,
        where: {
          scope_id: writer.scope.id,
          path: Any(parsed.map(({ draft }) => storedId(draft.path))),
        },
      });
      const known = new Map(rows.map(listed).map((note) => [note.path, note]));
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
    if (!scope) return [];
    const rows = await this.sql.repository(DocumentRow).find({
      select: LISTED,
      where: { scope_id: scope.id, path: MoreThan(storedId(after)) },
      order: { path: 'ASC' },
      take: limit,
    });
    return rows.map(listed);
  }

  remove(snapshot: Snapshot, key: ScopeKey, paths: readonly string[]): Promise<number> {
    return this.documents.change(snapshot, key, (writer) => writer.remove(paths.map(notePath)));
  }

  /** Resolved when read, so that the order of an import does not matter. */
  async linksOf(document: StoredDocument, text: string, scopes: readonly Scope[]): Promise<Link[]> {
    const targets = (await findLinks(text)).slice(0, LINKS_SHOWN_MAX);
    if (targets.length === 0) return [];
    const names = targets.flatMap((target) => [linkName(target), linkKey(target)]).map(storedText);
    const notes = await this.sql.repository(DocumentRow).find({
      select: { ...LISTED, scope_id: true, names: true },
      // Only the literal lets Postgres use the partial index.
      where: {
        scope_id: Any(scopes.map(({ id }) => id)),
        names: Raw((column) => `${column} <> '{}' AND ${column} && :names`, { names }),
      },
      order: { path: 'ASC' },
      take: LINK_CANDIDATES_MAX,
    });
    const neighbours = notes.filter(({ scope_id }) => scope_id === document.scope_id);
    return targets.map((target) => {
      const note =
        resolveLink(target, document.path, neighbours) ?? resolveLink(target, document.path, notes);
      return note
        ? { target, doc_id: note.public_id, path: note.path, title: note.title }
        : { target };
    });
  }
}
