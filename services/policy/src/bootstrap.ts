import { createHmac } from 'node:crypto';
import type { Bus } from '#bus';
import { retryUntil } from '#concurrency';
import { hashKey, makeKey, pack, pathKey, unpack, type ConfigSource, type Origins } from '#config';
import { Admin, isFault, Keys, Resources, type Actor, type ChangeReport } from '#contracts';

const STARTER: Actor = { kind: 'master', tenant: '', key_id: '', name: 'toolplane up' };
const APPLY_TIMEOUT_MS = 60_000;
const DEFAULT_SOURCE: ConfigSource = {
  document: { tenants: { default: { agents: { default: {} } } } },
  origins: {},
};

export interface TenantKeys {
  api_key: string;
  admin_key: string;
}

export interface Prepared {
  tenants: Record<string, TenantKeys>;
  /** What applying the source did, when there is one. */
  report?: ChangeReport;
}

/** Applies what has changed in the source, makes sure of one tenant, and derives the keys. */
export async function prepareInstallation(
  bus: Bus,
  { source, secret }: { source?: ConfigSource; secret: string },
): Promise<Prepared> {
  const options = { timeoutMs: APPLY_TIMEOUT_MS };
  const apply = async (given: ConfigSource, if_changed: boolean): Promise<ChangeReport> => {
    const request = { actor: STARTER, packed: await pack(given), if_changed };
    // A tenant that was just removed holds on to its name for a moment.
    const giveUpAtMs = performance.now() + APPLY_TIMEOUT_MS;
    return retryUntil(
      () => bus.request(Admin.apply, request, options),
      (error) => !isFault(error, 'conflict') || performance.now() > giveUpAtMs,
    );
  };
  const report = source && (await apply(source, true));
  if ((await tenantNames(bus)).length === 0) await apply(DEFAULT_SOURCE, false);
  return { tenants: await deriveKeys(bus, secret), report };
}

/**
 * Data of format 1 may hold `--sandbox host` as the platform's backend. It is known by its origin:
 * `toolplane up` wrote it, and no file's line did. Returns whether there was one.
 */
export async function dropStoredHostFlag(bus: Bus): Promise<boolean> {
  const place = { actor: STARTER, path: ['sandbox', 'backend'] };
  const { packed } = await bus.request(Admin.origins, { actor: STARTER, tenant: 'default' });
  const origin = (await unpack<Origins>(packed))[pathKey(place.path)];
  if (!origin?.endsWith(`(apply, by ${STARTER.name})`)) return false;
  const { value, version } = await bus.request(Resources.read, place);
  if (value !== 'host') return false;
  await bus.request(Resources.write, { ...place, mode: 'delete', version });
  return true;
}

/**
 * Gives every tenant two keys that are the same for the same secret, and that no earlier tenant of
 * its name had. A derived key that was revoked stays revoked.
 */
export async function deriveKeys(bus: Bus, secret: string): Promise<Record<string, TenantKeys>> {
  const names = await tenantNames(bus);
  const { items } = await bus.request(Keys.listReusedNames, { actor: STARTER });
  const reused = new Map(items.map(({ tenant, removal }) => [tenant, `${tenant}/${removal}`]));
  const derive = (tenant: string, kind: string): string => {
    const purpose = `${kind}:${reused.get(tenant) ?? tenant}`;
    return makeKey(tenant, createHmac('sha256', secret).update(purpose).digest());
  };
  const keys = names.flatMap((tenant) =>
    ['agent', 'admin'].map((kind) => {
      return { tenant, kind, name: `local ${kind}`, hash: hashKey(derive(tenant, kind)) };
    }),
  );
  await bus.request(Keys.register, { actor: STARTER, keys }, { timeoutMs: APPLY_TIMEOUT_MS });
  return Object.fromEntries(
    names.map((tenant) => [
      tenant,
      { api_key: derive(tenant, 'agent'), admin_key: derive(tenant, 'admin') },
    ]),
  );
}

async function tenantNames(bus: Bus): Promise<string[]> {
  const names: string[] = [];
  let token = '';
  do {
    const page = await bus.request(Resources.listTenants, { actor: STARTER, page_token: token });
    names.push(...page.items.map(({ name }) => name));
    token = page.next_page_token;
  } while (token);
  return names;
}
