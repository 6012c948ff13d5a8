import type { Cipher, Sql } from '#event-store';
import { type Checkpoint, GENESIS, type Link, signCheckpoint } from './seal.ts';

/** Seals that span up to so long have one index, and the others another. */
const BRIEF_MS = 10_000;

/** Picks the seals that may name a record from between two times, both included. */
export const sealsBetweenSql = (fromMs: string, toMs: string): string => `(
  last_ms - first_ms <= ${BRIEF_MS} AND first_ms <= ${toMs}
    AND last_ms BETWEEN ${fromMs} AND ${toMs} + ${BRIEF_MS}
  OR last_ms - first_ms > ${BRIEF_MS}
    AND int8range(first_ms, last_ms, '[]') && int8range(${fromMs}, ${toMs}, '[]'))`;

export async function readHead(sql: Sql, tenant: string): Promise<Link> {
  return (await readHeads(sql, [tenant])).get(tenant) ?? GENESIS;
}

/** Of those tenants that have a seal. */
export async function readHeads(sql: Sql, tenants: string[]): Promise<Map<string, Link>> {
  if (tenants.length === 0) return new Map();
  const heads = await sql.query<Link & { tenant: string }>(
    `SELECT head.* FROM unnest($1::text[]) AS wanted, LATERAL (
       SELECT tenant, sequence, mac FROM gateway.audit_seals
       WHERE tenant = wanted ORDER BY sequence DESC LIMIT 1) AS head`,
    [tenants],
  );
  return new Map(heads.map(({ tenant, ...link }) => [tenant, link]));
}

export async function readLink(
  sql: Sql,
  tenant: string,
  sequence: number,
): Promise<Link | undefined> {
  const [link] = await sql.query<Link>(
    'SELECT sequence, mac FROM gateway.audit_seals WHERE tenant = $1 AND sequence = $2',
    [tenant, sequence],
  );
  return link;
}

/** Undefined if the stored one is not genuine. */
export async function readCheckpoint(
  sql: Sql,
  tenant: string,
  cipher: Cipher,
): Promise<Checkpoint | undefined> {
  const [stored] = await sql.query<Checkpoint & { signature: string }>(
    'SELECT * FROM gateway.audit_checkpoints WHERE tenant = $1',
    [tenant],
  );
  if (!stored) return GENESIS;
  return stored.signature === signCheckpoint(cipher, stored) ? stored : undefined;
}
