import { own, type Path } from '#config';
import { isJsonObject, type JsonObject } from '#contracts';

/** A scope is a tenant's name or this, which no tenant can have. */
export const PLATFORM = '_platform';

export const pathOfScope = (scope: string): Path => (scope === PLATFORM ? [] : ['tenants', scope]);

export const scopeOfPath = ([first, name]: Path): string =>
  first === 'tenants' ? (name ?? '') : PLATFORM;

export const nameOfScope = (scope: string): string =>
  scope === PLATFORM ? 'the platform' : `tenant ${scope}`;

export function tenantsOf({ tenants }: JsonObject): Record<string, JsonObject> {
  return isJsonObject(tenants) ? (tenants as Record<string, JsonObject>) : {};
}

/** One scope's part of a document in the shape of a file. */
export function partOf(document: JsonObject, scope: string): JsonObject | undefined {
  if (scope !== PLATFORM) return own(tenantsOf(document), scope);
  const { tenants: _tenants, ...platform } = document;
  return platform;
}

/** One scope's part, alone in the shape of a file. */
export function asFile(scope: string, part: JsonObject | undefined): JsonObject {
  if (part === undefined) return {};
  return scope === PLATFORM ? part : { tenants: { [scope]: part } };
}

export function withPart(document: JsonObject, scope: string, part: JsonObject): JsonObject {
  const tenants = tenantsOf(document);
  if (scope === PLATFORM) return { ...part, tenants };
  return { ...document, tenants: { ...tenants, [scope]: part } };
}

/** The scopes about which a file says something. */
export function scopesOf(document: JsonObject): string[] {
  const namesPlatform = Object.keys(document).some((key) => key !== 'tenants');
  return [...(namesPlatform ? [PLATFORM] : []), ...Object.keys(tenantsOf(document))];
}
