import { randomBytes } from 'node:crypto';
import { Any, IsNull, MoreThan } from 'typeorm';
import { hashKey, KEY_KINDS, makeKey, showPath, suggest, type KeyRecord } from '#config';
import {
  Fault,
  type Actor,
  type ConfigChange,
  type CreatedKey,
  type KeyInfo,
  type KeyPage,
  type KeyReference,
  type KeyRegistration,
  type KeyRequest,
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

export function keysInForce(sql: Sql, tenant: string): Promise<KeyRecord[]> {
  return sql.repository(KeyRow).find({
    select: { id: true, name: true, hash: true, kind: true, agent_ids: true },
    where: { tenant, revoked_at: IsNull() },
    order: { id: 'ASC' },
  });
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
        await this.add(tx, actor, { ...key, agent_ids: [] });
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

  private async add(tx: Transaction, actor: Actor, key: NewKey): Promise<KeyInfo> {
    const { tenant, name, kind, agent_ids, hash } = key;
    checkKey(key, await this.agentsOf(tx, tenant));
    const id = `key_${randomBytes(8).toString('hex')}`;
    const keys = tx.repository(KeyRow);
    await keys.insert({
      id,
      tenant,
      name,
      kind: kind as KeyRow['kind'],
      agent_ids,
      hash,
      created_by: actor.name,
    });
    const row = await keys.findOneBy({ id });
    if (!row || Buffer.byteLength(JSON.stringify(await keysInForce(tx, tenant))) > KEYS_BYTES_MAX) {
      throw new Fault(
        'too_large',
        `The tenant's keys take over ${KEYS_BYTES_MAX} bytes. Revoke some.`,
      );
    }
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

function checkKey({ kind, agent_ids }: NewKey, agents: string[]): void {
  if (!KEY_KINDS.some((each) => each === kind)) {
    throw new Fault(
      'bad_request',
      `A key cannot be of kind "${kind}". ${suggest(kind, KEY_KINDS)}`,
    );
  }
  if (kind === 'admin' && agent_ids.length > 0) {
    throw new Fault(
      'bad_request',
      'An admin key covers the whole tenant, so it takes no agent_ids.',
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
});

function changeOf(tenant: string, row: KeyRow, action: 'added' | 'removed'): ConfigChange {
  const { id, name, kind, agent_ids } = row;
  const side = action === 'added' ? 'after' : 'before';
  return {
    path: showPath(['tenants', tenant, 'keys', id]),
    action,
    [side]: { name, kind, agent_ids },
  };
}
