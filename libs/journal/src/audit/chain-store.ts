import type { Cipher, Sql } from '#event-store';
import { type Checkpoint, GENESIS, type Link, signCheckpoint } from './seal.ts';

export async function readHead(sql: Sql, tenant: string): Promise<Link> {
  const [head] = await sql.query<Link>(
    'SELECT sequence, mac FROM gateway.audit_seals WHERE tenant = $1 ORDER BY 1 DESC LIMIT 1',
    [tenant],
  );
  return head ?? GENESIS;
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
