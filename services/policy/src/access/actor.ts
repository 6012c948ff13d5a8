import { TENANT_NAME } from '#config';
import { Fault, type Actor } from '#contracts';
import { PLATFORM } from '../configuration/scope.ts';

export const isMaster = (actor: Actor): boolean => actor.kind === 'master';

export function requireMaster(actor: Actor, what: string): void {
  if (!isMaster(actor)) throw new Fault('denied', `Only a master key may ${what}.`);
}

export function requireWriter(actor: Actor): void {
  if (actor.kind === 'viewer') throw new Fault('denied', 'A viewer can change nothing.');
}

/** A viewer passes, to read. Every change also passes `requireWriter`, when it takes its revision. */
function requireAdministrator(actor: Actor): void {
  if (isMaster(actor) || actor.kind === 'admin' || actor.kind === 'viewer') return;
  throw new Fault('denied', `An ${actor.kind} key cannot administer. Use an admin or master key.`);
}

/** The answer is the same whether or not another tenant exists. */
export function requireTenant(actor: Actor, tenant: string): void {
  requireAdministrator(actor);
  if (!isMaster(actor) && tenant !== actor.tenant) {
    throw new Fault('denied', `This key administers only the tenant ${actor.tenant}.`);
  }
  if (!TENANT_NAME.test(tenant)) {
    const rule = '1 to 63 letters, digits, "-" or "_", starting with a letter or digit';
    throw new Fault(
      'bad_request',
      `${JSON.stringify(tenant)} is not a tenant's name: use ${rule}.`,
    );
  }
}

export function requireScope(actor: Actor, scope: string): void {
  if (scope !== PLATFORM) return requireTenant(actor, scope);
  requireMaster(
    actor,
    "read or change the platform's configuration, which is all outside `tenants`",
  );
}

/** The tenant that a request is about. Undefined when the master asks about everything. */
export function chosenTenant(actor: Actor, tenant: string): string | undefined {
  requireAdministrator(actor);
  if (isMaster(actor) && tenant === '') return undefined;
  requireTenant(actor, tenant || actor.tenant);
  return tenant || actor.tenant;
}
