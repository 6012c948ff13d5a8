import { randomBytes } from 'node:crypto';
import { Any, IsNull, MoreThan } from 'typeorm';
import { planeTime } from '#concurrency';
import { hashKey, KEY_KINDS, makeKey, showPath, suggest, type KeyRecord } from '#config';
import {
  Fault,
  ID_BYTES_MAX,
  type Actor,
  type ConfigChange,
  type CreatedKey,
  type KeyInfo,
  type KeyPage,
  type KeyReference,
  type KeyRegistration,
  type KeyRequest,
  type KeyUseReport,
  type ReusedNames,
  type ReusedNamesRequest,
  type ScopePageRequest,
} from '#contracts';
import type { Sql, Transaction } from '#event-store';
import { requireMaster, requireTenant } from '../access/actor.ts';
import { noSuchTenant, type ConfigStore } from '../configuration/config-store.ts';
import { cursorOf, pageOf, sizeOf } from '../paging.ts';
import { reusedNames } from '../removals/removals.ts';
import { KeyRow } from './key.entity.ts';

/** Of a tenant's keys in force, as they travel in its snapshot: about a thousand. */
const KEYS_BYTES_MAX = 200 * 1024;

type NewKey = Omit<KeyRequest, 'actor'> & { hash: string };

/** One that has expired is among them, so that its holder is told so and its work goes on. */
export async function keysInForce(sql: Sql, tenant: string): Promise<KeyRecord[]> {
  const rows = await sql.repository(KeyRow).find({
    where: { tenant, revoked_at: IsNull() },
    order: { id: 'ASC' },
  });
  return rows.map(({ id, name, hash, kind, agent_ids, user_id, expires_at }) => ({
    id,
    name,
    hash,
    kind,
    agent_ids,
    ...(user_id && { user_id }),
    ...(expires_at && { expires_at: expires_at.toISOString() }),
  }));
}

export async function insertKey(
  sql: Sql,
  key: Partial<KeyRow> & { tenant: string },
): Promise<KeyRow> {
  const id = `key_${randomBytes(8).toString('hex')}`;
  const keys = sql.repository(KeyRow);
  await keys.insert({ ...key, id });
  await requireKeysFit(sql, key.tenant);
  const row = await keys.findOneBy({ id });
  if (!row) throw new Error('A key that was just saved is missing.');
  return row;
}

export async function requireKeysFit(sql: Sql, tenant: string): Promise<void> {
  if (Buffer.byteLength(JSON.stringify(await keysInForce(sql, tenant))) <= KEYS_BYTES_MAX) return;
  throw new Fault('too_large', `The tenant's keys take over ${KEYS_BYTES_MAX} bytes. Revoke some.`);
}

export class KeyRing {
  constructor(private readonly store: ConfigStore) {}

  async create({ actor, ...request }: KeyRequest): Promise<CreatedKey> {
    requireTenant(actor, request.tenant);
    const key = makeKey(request.tenant);
    const info = await this.store.exclusively((tx) =>
      this.add(tx, actor, { ...request, hash: hashKey(key) }),
    );
    return { info, key };
  }

  async register({ actor, keys }: KeyRegistration): Promise<void> {
    requireMaster(actor, 'register keys');
    await this.store.exclusively(async (tx) => {
      const rows = await tx.repository(KeyRow).findBy({ hash: Any(keys.map(({ hash }) => hash)) });
      const known = new Set(rows.map(({ hash }) => hash));
      for (const key of keys.filter(({ hash }) => !known.has(hash))) {
        await this.add(tx, actor, { ...key, agent_ids: [], user_id: '', expires_at: '' });
      }
    });
  }

  async listReusedNames({ actor }: ReusedNamesRequest): Promise<ReusedNames> {
    requireMaster(actor, 'register keys');
    return { items: await reusedNames(this.store.database) };
  }

  async list(request: ScopePageRequest): Promise<KeyPage> {
    const { database } = this.store;
    requireTenant(request.actor, request.tenant);
    await this.agentsOf(database, request.tenant);
    const rows = await database.repository(KeyRow).find({
      where: { tenant: request.tenant, id: MoreThan(cursorOf(request)) },
      order: { id: 'ASC' },
      take: sizeOf(request) + 1,
    });
    return pageOf(request, rows.map(infoOf), ({ id }) => id);
  }

  async revoke({ actor, tenant, id }: KeyReference): Promise<KeyInfo> {
    requireTenant(actor, tenant);
    return this.store.exclusively(async (tx) => {
      const key = { tenant, id: id.replaceAll('\0', '') };
      const keys = tx.repository(KeyRow);
      const { affected } = await keys.update(
        { ...key, revoked_at: IsNull() },
        { revoked_at: () => 'now()' },
      );
      const row = await keys.findOneBy(key);
      if (!row) throw new Fault('not_found', `The tenant ${tenant} has no key with that id.`);
      const changes = [changeOf(tenant, row, 'removed')];
      if (affected)
        await this.store.recordAccess(tx, tenant, { actor, cause: 'key revoked', changes });
      return infoOf(row);
    });
  }

  async noteUses({ uses }: KeyUseReport): Promise<void> {
    // A row that a change holds is left for the next report, so neither waits for the other.
    await this.store.database.query(
      `UPDATE policy.keys SET last_used_at = greatest(last_used_at, used.at)
       FROM unnest($1::text[], $2::timestamptz[]) AS used(id, at)
       WHERE keys.id = used.id
         AND keys.id IN (SELECT id FROM policy.keys WHERE id = ANY($1) FOR UPDATE SKIP LOCKED)`,
      [uses.map(({ id }) => id), uses.map(({ at }) => at)],
    );
  }

  /** Revokes the user's own keys, which then name nobody. */
  async eraseUser(tx: Transaction, actor: Actor, tenant: string, userId: string): Promise<void> {
    if (userId === '' || userId.includes('\0')) return;
    const keys = tx.repository(KeyRow);
    const theirs = { tenant, user_id: userId };
    const inForce = await keys.findBy({ ...theirs, revoked_at: IsNull() });
    await keys.update(theirs, { user_id: '', revoked_at: () => 'coalesce(revoked_at, now())' });
    if (inForce.length === 0) return;
    const changes = inForce.map((row) => changeOf(tenant, row, 'removed'));
    await this.store.recordAccess(tx, tenant, { actor, cause: 'key revoked', changes });
  }

  private async add(tx: Transaction, actor: Actor, key: NewKey): Promise<KeyInfo> {
    const { tenant, name, kind, agent_ids, user_id, hash } = key;
    checkKey(key, await this.agentsOf(tx, tenant));
    const fields = { tenant, name, kind: kind as KeyRow['kind'], agent_ids, user_id, hash };
    const row = await insertKey(tx, {
      ...fields,
      expires_at: expiryOf(key),
      created_by: actor.name,
    });
    const changes = [changeOf(tenant, row, 'added')];
    await this.store.recordAccess(tx, tenant, { actor, cause: 'key created', changes });
    return infoOf(row);
  }

  private async agentsOf(sql: Sql, tenant: string): Promise<string[]> {
    const row = (await this.store.rows(sql, [tenant])).get(tenant);
    if (!row) throw noSuchTenant(tenant);
    return Object.keys(row.document.agents ?? {});
  }
}

/** A time with no zone is UTC, wherever this service runs. */
function expiryOf({ expires_at }: NewKey): Date | null {
  if (!expires_at) return null;
  const expiry = new Date(/T[\d:.]+$/.test(expires_at) ? `${expires_at}Z` : expires_at);
  if (expiry.getTime() > planeTime.nowMs()) return expiry;
  throw new Fault(
    'bad_request',
    'expires_at must be a time to come, such as 2040-01-05T09:00:00Z.',
  );
}

function checkKey({ kind, agent_ids, user_id }: NewKey, agents: string[]): void {
  if (/[\p{Cc}\p{Cs}]/u.test(user_id) || Buffer.byteLength(user_id) > ID_BYTES_MAX) {
    throw new Fault('bad_request', `user_id must be printable, and at most ${ID_BYTES_MAX} bytes.`);
  }
  if (!KEY_KINDS.some((each) => each === kind)) {
    throw new Fault(
      'bad_request',
      `A key cannot be of kind "${kind}". ${suggest(kind, KEY_KINDS)}`,
    );
  }
  if ((kind === 'admin' || kind === 'viewer') && agent_ids.length > 0) {
    throw new Fault(
      'bad_request',
      `A key of kind ${kind} covers the whole tenant, so it takes no agent_ids.`,
    );
  }
  const unknown = agent_ids.find((id) => !agents.includes(id));
  if (unknown === undefined) return;
  throw new Fault('bad_request', `There is no agent "${unknown}". ${suggest(unknown, agents)}`);
}

const infoOf = (row: KeyRow): KeyInfo => ({
  id: row.id,
  name: row.name,
  kind: row.kind,
  agent_ids: row.agent_ids,
  created_at: row.created_at.toISOString(),
  created_by: row.created_by,
  revoked_at: row.revoked_at?.toISOString() ?? '',
  user_id: row.user_id,
  expires_at: row.expires_at?.toISOString() ?? '',
  last_used_at: row.last_used_at?.toISOString() ?? '',
});

function changeOf(tenant: string, row: KeyRow, action: 'added' | 'removed'): ConfigChange {
  const { id, name, kind, agent_ids, expires_at } = row;
  const side = action === 'added' ? 'after' : 'before';
  return {
    path: showPath(['tenants', tenant, 'keys', id]),
    action,
    [side]: { name, kind, agent_ids, ...(expires_at && { expires_at: expires_at.toISOString() }) },
  };
}
