import type { Actor, Erasure, ErasurePage } from '#contracts';
import type { Cipher, Sql } from '#event-store';
import { JOURNAL_END } from './window.ts';
import { newRecordId, timeOfRecord } from './record-id.ts';

const PAGE_SIZE = 100;

/** It knows the person only by a keyed digest. */
interface Entry {
  id: string;
  person: string;
  key_name: string;
  key_id: string;
}

type Outcome = Pick<Erasure, 'complete' | 'removed'>;

const sign = (cipher: Cipher, { id, person, key_name, key_id }: Entry): string =>
  cipher.digest('erasure', JSON.stringify([id, person, key_name, key_id]));

const erasureOf = ({ id, key_name, key_id, complete, removed }: Entry & Outcome): Erasure => ({
  id,
  at: new Date(timeOfRecord(id)).toISOString(),
  by: key_name,
  key_id,
  complete,
  removed,
});

/** Comes before any payload goes, since verification accepts no missing payload without it. */
export async function openErasure(
  sql: Sql,
  tenant: string,
  cipher: Cipher,
  { userId, actor }: { userId: string; actor: Actor },
): Promise<Erasure> {
  const person = cipher.person(userId);
  const entry = { id: newRecordId(), person, key_name: actor.name, key_id: actor.key_id };
  const values = [tenant, entry.id, person, entry.key_name, entry.key_id, sign(cipher, entry)];
  await sql.query('INSERT INTO gateway.erasures VALUES ($1, $2, $3, $4, $5, $6)', values);
  return erasureOf({ ...entry, complete: false, removed: [] });
}

export async function closeErasure(
  sql: Sql,
  tenant: string,
  { id, complete, removed }: Erasure,
): Promise<void> {
  await sql.query(
    'UPDATE gateway.erasures SET complete = $3, removed = $4 WHERE tenant = $1 AND id = $2',
    [tenant, id, complete, JSON.stringify(removed)],
  );
}

export async function listErasures(
  sql: Sql,
  tenant: string,
  { page_token, page_size = PAGE_SIZE }: { page_token?: string; page_size?: number },
): Promise<ErasurePage> {
  const rows = await sql.query<Entry & Outcome>(
    'SELECT * FROM gateway.erasures WHERE tenant = $1 AND id < $2 ORDER BY id DESC LIMIT $3',
    [tenant, page_token || JOURNAL_END, page_size + 1],
  );
  const items = rows.slice(0, page_size).map(erasureOf);
  return { items, next_page_token: rows.length > page_size ? (items.at(-1)?.id ?? '') : '' };
}

/** For each of these people who was erased, the record id before which their calls were. */
export async function erasedUntil(
  sql: Sql,
  tenant: string,
  cipher: Cipher,
  people: string[],
): Promise<Map<string, string>> {
  if (people.length === 0) return new Map();
  const rows = await sql.query<Entry & { signature: string }>(
    `SELECT DISTINCT ON (person) * FROM gateway.erasures
     WHERE tenant = $1 AND person = ANY($2) ORDER BY person, id DESC`,
    [tenant, [...new Set(people)]],
  );
  const genuine = rows.filter((row) => row.signature === sign(cipher, row));
  return new Map(genuine.map(({ person, id }) => [person, id]));
}
