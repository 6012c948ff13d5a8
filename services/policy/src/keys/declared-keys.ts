import { Any, IsNull } from 'typeorm';
import { type DeclaredKey, DIGEST_PREFIX, type Problem, same, tenantSchema } from '#config';
import type { Actor, JsonObject } from '#contracts';
import type { Sql } from '#event-store';
import { partOf } from '../configuration/scope.ts';
import { KeyRow } from './key.entity.ts';
import { insertKey, requireKeysFit } from './key-ring.ts';

type Sides = Record<'before' | 'after', JsonObject>;

/** By hash. */
function declaredIn(
  document: JsonObject,
  tenant: string,
): Map<string, DeclaredKey & { name: string }> {
  const keys = Object.entries(tenantSchema.shape.keys.parse(partOf(document, tenant)?.keys));
  return new Map(
    keys.map(([name, key]) => [key.key.slice(DIGEST_PREFIX.length), { ...key, name }]),
  );
}

/** A key that was revoked, perhaps since it leaked, is brought back by no file. */
export async function checkDeclaredKeys(
  sql: Sql,
  tenant: string,
  { before, after }: Sides,
): Promise<Problem[]> {
  const [earlier, later] = [declaredIn(before, tenant), declaredIn(after, tenant)];
  if (later.size === 0) return [];
  const rows = await sql.repository(KeyRow).findBy({ hash: Any([...later.keys()]) });
  return rows
    .filter((row) => row.revoked_at || row.tenant !== tenant)
    .map(({ hash, revoked_at }) => ({
      path: ['tenants', tenant, 'keys', later.get(hash)?.name ?? '', 'key'],
      message: `${revoked_at ? 'was revoked, and stays so' : 'is in use'}. Declare a new key`,
      warning: earlier.has(hash),
    }));
}

/** Makes the tenant's keys follow its `keys` section. Those made through the API are left alone. */
export async function saveDeclaredKeys(
  sql: Sql,
  actor: Actor,
  tenant: string,
  { before, after }: Sides,
): Promise<void> {
  const [earlier, later] = [declaredIn(before, tenant), declaredIn(after, tenant)];
  const keys = sql.repository(KeyRow);
  for (const hash of earlier.keys()) {
    if (later.has(hash)) continue;
    await keys.update({ tenant, hash, revoked_at: IsNull() }, { revoked_at: () => 'now()' });
  }
  for (const [hash, declared] of later) {
    if (same(earlier.get(hash), declared)) continue;
    const { name, kind, agent_ids, user_id = '', expires_at } = declared;
    const fields = {
      name,
      kind,
      agent_ids,
      user_id,
      expires_at: expires_at ? new Date(expires_at) : null,
    };
    const { affected } = await keys.update({ tenant, hash, revoked_at: IsNull() }, fields);
    if (affected) await requireKeysFit(sql, tenant);
    else if (!(await keys.existsBy({ hash }))) {
      await insertKey(sql, { ...fields, tenant, hash, created_by: actor.name });
    }
  }
}
