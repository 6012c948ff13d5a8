import { createHmac } from 'node:crypto';
import type { Bus } from '#bus';
import { retryUntil } from '#concurrency';
import { hashKey, makeKey, pack, type ConfigSource } from '#config';
import { Admin, isFault, Keys, Resources, type Actor, type ChangeReport } from '#contracts';

const STARTER: Actor = { kind: 'master', tenant: '', key_id: '', name: 'toolplane up' };
const APPLY_TIMEOUT_MS = 60_000;
const DEFAULT_SOURCE: ConfigSource = {
  document: { tenants: { default: { agents: { default: {} } } } },
  origins: {},
};

export interface Prepared {
  tenants: Record<string, { api_key: string; admin_key: string }>;
  /** What applying the source did, when there is one. */
  report?: ChangeReport;
}

/**
 * Applies the source if its content changed, makes sure of one tenant, and gives every tenant two
 * keys that are the same for the same secret. A derived key that was revoked stays revoked.
 */
export async function prepareInstallation(
  bus: Bus,
  { source, secret }: { source?: ConfigSource; secret: string },
): Promise<Prepared> {
  const options = { timeoutMs: APPLY_TIMEOUT_MS };
  const apply = async (given: ConfigSource, if_changed: boolean): Promise<ChangeReport> => {
    const request = { actor: STARTER, packed: await pack(given), if_changed };
    // A tenant that was just removed holds on to its name for a moment.
    const giveUpAtMs = Date.now() + APPLY_TIMEOUT_MS;
    return retryUntil(
      () => bus.request(Admin.apply, request, options),
      (error) => !isFault(error, 'conflict') || Date.now() > giveUpAtMs,
    );
  };
  const report = source && (await apply(source, true));
  const names = await tenantNames(bus);
  if (names.length === 0) {
    await apply(DEFAULT_SOURCE, false);
    names.push('default');
  }

  const derive = (tenant: string, kind: string): string =>
    makeKey(tenant, createHmac('sha256', secret).update(`${kind}:${tenant}`).digest());
  const keys = names.flatMap((tenant) =>
    ['agent', 'admin'].map((kind) => {
      return { tenant, kind, name: `local ${kind}`, hash: hashKey(derive(tenant, kind)) };
    }),
  );
  await bus.request(Keys.register, { actor: STARTER, keys }, options);
  const pairs = names.map((tenant) => [
    tenant,
    { api_key: derive(tenant, 'agent'), admin_key: derive(tenant, 'admin') },
  ]);
  return { tenants: Object.fromEntries(pairs), report };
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
