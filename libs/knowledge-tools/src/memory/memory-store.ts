import { v5 as uuidFromName, v7 as newUuid } from 'uuid';

import { memoryFor } from '#config';
import { Fault } from '#contracts';
import type { Sql } from '#event-store';
import type { FolderEntry } from '#workspace';

import {
  documentAtPath,
  type DocumentStore,
  documentWithId,
  type StoredDocument,
} from '../store/document-store.ts';
import type { Draft } from '../store/draft.ts';
import { findScopes, memoryKey, type Reader, restoredId, storedId } from '../store/scope.ts';
import { dayOfDocument, dayOfTime } from '../text/dates.ts';

export const MEMORY_FOLDER = 'memory';
export const MEMORY_ROOT_FILES = ['MEMORY.md', 'memory.md'];
const LISTED_ENTRIES_MAX = 100_000;

export const isMemoryPath = (path: string): boolean =>
  path.startsWith(`${MEMORY_FOLDER}/`) || MEMORY_ROOT_FILES.includes(path);

export function requireMemoryEnabled({ snapshot, context }: Reader): void {
  if (memoryFor(snapshot, context.agent_id).enabled) return;
  throw new Fault('tool_failed', 'Memory search is off for this agent (memory.enabled).');
}

export interface Episode {
  summary: string;
  /** One line. Left out, the start of the summary serves. */
  abstract?: string;
  sessionKey: string;
  at: Date;
  /** Adding an episode with the same key again replaces it, so a retry stores no second one. */
  key?: string;
}

/** The memory files and episodes of one agent with one user. */
export class MemoryStore {
  constructor(
    private readonly sql: Sql,
    private readonly documents: DocumentStore,
  ) {}

  async read(reader: Reader, path: string): Promise<string | undefined> {
    const scopes = await findScopes(this.sql, [memoryKey(reader)]);
    return (await documentAtPath(this.sql, scopes, path))?.content;
  }

  update(
    reader: Reader,
    path: string,
    change: (text: string | undefined) => string | Promise<string>,
  ): Promise<void> {
    return this.documents.change(reader.snapshot, memoryKey(reader), async (writer, indexing) => {
      const before = await documentAtPath(writer.tx, [writer.scope], path);
      if (!before) await requireNoClash(writer.tx, writer.scope.id, path);
      await writer.save([fileDraft(path, await change(before?.content))], indexing);
    });
  }

  /** One level. In `.` that is the root files, and the memory folder if it holds anything. */
  async list(reader: Reader, folder: string): Promise<FolderEntry[]> {
    const [scope] = await findScopes(this.sql, [memoryKey(reader)]);
    if (!scope) return [];
    const rows = await this.sql.query<{ name: string; is_file: boolean; size: number }>(
      `SELECT split_part(rest, '/', 1) AS name, bool_and(strpos(rest, '/') = 0) AS is_file,
         max(size) AS size
       FROM (SELECT substr(path, length($2) + 1) AS rest, octet_length(content) AS size
         FROM knowledge.documents WHERE scope_id = $1 AND kind = 'memory' AND starts_with(path, $2)
       ) AS files GROUP BY 1 ORDER BY 1 LIMIT $3`,
      [scope.id, folder === '.' ? '' : storedId(`${folder}/`), LISTED_ENTRIES_MAX],
    );
    return rows.map(({ name, is_file, size }) => ({
      name: restoredId(name),
      kind: is_file ? 'file' : 'folder',
      size,
    }));
  }

  /** Gives the id that `memory_expand` takes. */
  addEpisode(reader: Reader, { summary, abstract, sessionKey, at, key }: Episode): Promise<string> {
    const name = key
      ? uuidFromName(JSON.stringify([sessionKey, key]), uuidFromName.URL)
      : newUuid();
    const draft: Draft = {
      path: `episodes/${name}`,
      kind: 'episodic',
      title: abstract ?? '',
      heading: abstract,
      content: summary,
      day: dayOfTime(at),
      details: { session_key: sessionKey, created_at: at.toISOString() },
    };
    return this.documents.change(reader.snapshot, memoryKey(reader), async (writer, indexing) => {
      const ids = await writer.save([draft], indexing);
      return ids.get(draft.path) ?? '';
    });
  }

  async withId(reader: Reader, id: string): Promise<StoredDocument | undefined> {
    return documentWithId(this.sql, await findScopes(this.sql, [memoryKey(reader)]), id);
  }
}

function fileDraft(path: string, content: string): Draft {
  const isMarkdown = /\.(md|markdown)$/i.test(path);
  return {
    path,
    kind: 'memory',
    title: '',
    content,
    searchable: isMarkdown ? content : '',
    heading: path.replace(/^memory[/.]|\.?(md|markdown)$/gi, ''),
    day: dayOfDocument(path, content),
  };
}

/** As on a disk, one name cannot be both a file and a folder. */
async function requireNoClash(sql: Sql, scopeId: number, path: string): Promise<void> {
  const parts = storedId(path).split('/');
  const folders = parts.map((_, index) => parts.slice(0, index).join('/'));
  const [clash] = await sql.query<{ path: string }>(
    `SELECT path FROM knowledge.documents WHERE scope_id = $1 AND path = ANY($2)
     UNION ALL SELECT path FROM knowledge.documents
       WHERE scope_id = $1 AND path > $3 || '/' AND path < $3 || '0' LIMIT 1`,
    [scopeId, folders, storedId(path)],
  );
  if (!clash) return;
  const cause = folders.includes(clash.path) ? `${clash.path} is a file` : 'it is a folder';
  throw new Fault('tool_failed', `Cannot write ${path}: ${cause}.`);
}
