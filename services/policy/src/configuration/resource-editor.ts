import { And, Equal, MoreThan, Not } from 'typeorm';
import {
  childrenOf,
  describeProblem,
  isWithin,
  merge,
  nodeAt,
  normalise,
  refuseProblems,
  showPath,
  treeAt,
  treeOf,
  valueAt,
  withValue,
  type Path,
} from '#config';
import {
  builtinTools,
  Fault,
  isJsonObject,
  type Actor,
  type EffectiveSettingsList,
  type EffectiveSettingsRequest,
  type JsonObject,
  type Resource,
  type ResourceListRequest,
  type ResourcePage,
  type ResourceRequest,
  type ResourceWrite,
  type ResourceWritten,
  type ScopePageRequest,
  type TenantPage,
} from '#contracts';
import { chosenTenant, requireScope, requireTenant } from '../access/actor.ts';
import { cursorOf, pageOf, sizeOf } from '../paging.ts';
import { noSuchTenant, type ConfigStore } from './config-store.ts';
import type { Editor } from './editor.ts';
import { effectiveSettings } from './effective-settings.ts';
import { snapshotOf } from './review.ts';
import { partOf, PLATFORM, scopeOfPath } from './scope.ts';
import { requireVersion, versionOf } from './versions.ts';
import { ScopeRow } from './configuration.entity.ts';

/** Any part of the configuration by its path, as the admin API reads and writes it. */
export class ResourceEditor {
  constructor(
    private readonly store: ConfigStore,
    private readonly editor: Editor,
  ) {}

  async listTenants(request: ScopePageRequest): Promise<TenantPage> {
    const chosen = chosenTenant(request.actor, '');
    const allowed = chosen === undefined ? [] : [Equal(chosen)];
    const rows = await this.store.database.repository(ScopeRow).find({
      where: { scope: And(...allowed, Not(PLATFORM), MoreThan(cursorOf(request))) },
      order: { scope: 'ASC' },
      take: sizeOf(request) + 1,
    });
    const tenants = rows.map(({ scope, revision, document, suspended }) => ({
      name: scope,
      revision,
      enabled: document.enabled !== false,
      suspended,
      description: typeof document.description === 'string' ? document.description : '',
      agent_count: Object.keys(document.agents ?? {}).length,
    }));
    return pageOf(request, tenants, ({ name }) => name);
  }

  async list(request: ResourceListRequest): Promise<ResourcePage> {
    const { path } = request;
    const document = await this.load(request);
    requireParents(document, [...path, '']);
    const childrenIn = (file: JsonObject): Map<string, { value: unknown }> =>
      childrenOf(treeAt(treeOf(file), path) ?? { value: {}, node: {} });
    const [real, shown] = [childrenIn(document), childrenIn(this.editor.masks.mask(document))];
    const cursor = cursorOf(request);
    const names = [...real.keys()].filter((name) => name > cursor).sort();
    const items = names.slice(0, sizeOf(request) + 1).map((name) => ({
      name,
      version: this.versionOf([...path, name], real.get(name)?.value),
      value: shown.get(name)?.value,
    }));
    return pageOf(request, items, ({ name }) => name);
  }

  async read(request: ResourceRequest): Promise<Resource> {
    const document = await this.load(request);
    requireParents(document, request.path);
    if (valueAt(document, request.path) === undefined) throw notFound(request.path);
    return this.resourceAt(document, request.path);
  }

  async write(request: ResourceWrite): Promise<ResourceWritten> {
    const { actor, path } = request;
    const scope = scopeFor(actor, path);
    const { after, revision, warnings } = await this.store.exclusively((tx) =>
      this.editor.edit(tx, {
        actor,
        cause: 'admin API',
        scopes: [scope],
        ifRevision: request.if_revision,
        stated: () => statedBy(request),
        propose: ({ document }) => {
          requireParents(document, path);
          this.checkVersion(request, ownValue(document, path));
          return edited(document, request);
        },
      }),
    );
    const relevant = warnings.filter((warning) => isWithin(warning.path, path));
    const resource = this.resourceAt(after, path);
    return { resource, revision, warnings: relevant.map((warning) => describeProblem(warning)) };
  }

  async effectiveSettings(request: EffectiveSettingsRequest): Promise<EffectiveSettingsList> {
    const { actor, tenant, agent_id } = request;
    const document = await this.load({ actor, path: ['tenants', tenant] });
    if (!partOf(document, tenant)) throw noSuchTenant(tenant);
    return { items: effectiveSettings(snapshotOf(document, tenant), agent_id, builtinTools()) };
  }

  private async load({ actor, path }: ResourceRequest): Promise<JsonObject> {
    const scope = scopeFor(actor, path);
    return (await this.store.steadily((tx) => this.store.load(tx, [scope]))).document;
  }

  private checkVersion(request: ResourceWrite, current: unknown): void {
    const { path, mode, version } = request;
    const name = showPath(path) || 'The platform';
    if (current === undefined && mode !== 'put') throw notFound(path);
    requireVersion(name, current === undefined ? '' : this.versionOf(path, current), request);
    if (version !== '' || current === undefined || mode !== 'put') return;
    const advice = 'Send its version in If-Match to replace it, or * to replace it unseen';
    throw new Fault('conflict', `${name} exists. ${advice}.`);
  }

  private resourceAt(document: JsonObject, path: Path): Resource {
    const value = ownValue(document, path);
    return {
      name: path.at(-1) ?? 'platform',
      version: value === undefined ? '' : this.versionOf(path, value),
      value: ownValue(this.editor.masks.mask(document), path) ?? null,
    };
  }

  private versionOf(path: Path, value: unknown): string {
    return versionOf(this.store.vault, [path, value]);
  }
}

function scopeFor(actor: Actor, path: Path): string {
  const scope = scopeOfPath(path);
  if (path[0] === 'tenants') requireTenant(actor, scope);
  else requireScope(actor, scope);
  return scope;
}

const ownValue = (document: JsonObject, path: Path): unknown =>
  path.length === 0 ? partOf(document, PLATFORM) : valueAt(document, path);

const notFound = (path: Path): Fault => new Fault('not_found', `There is no ${showPath(path)}.`);

/** A section appears with its first item. A tenant, an agent or a server must be there before. */
function requireParents(document: JsonObject, path: Path): void {
  for (let length = 1; length < path.length; length += 1) {
    const parent = path.slice(0, length);
    const isSection = nodeAt(parent)?.default !== undefined;
    if (!isSection && valueAt(document, parent) === undefined) throw notFound(parent);
  }
}

function edited(document: JsonObject, { path, mode, value }: ResourceWrite): JsonObject {
  if (mode === 'delete') return withValue(document, path, undefined);
  // The name is checked as a key of its section, like any that a file gives.
  const name = path.at(-1) ?? 'platform';
  const badName = normalise({ [name]: null }, { node: {} }).problems;
  const read = normalise(value, { path, nullRemoves: mode === 'patch' });
  refuseProblems([...badName, ...read.problems]);
  if (path.length === 0 && (!isJsonObject(read.value) || 'tenants' in read.value)) {
    throw new Fault('bad_request', "The platform's configuration is an object without `tenants`.");
  }
  const named = withName(read.value, path);
  if (mode === 'put') return withValue(document, path, named);
  const merged = merge(document, withValue({}, path, named));
  return read.removals.reduce((file, removal) => withValue(file, removal, undefined), merged);
}

/** A value that is put back under the version that was read states only what it changes. */
function statedBy({ path, mode, value, version }: ResourceWrite): JsonObject {
  if (mode === 'delete' || (mode === 'put' && !['', '*'].includes(version))) return {};
  return withValue({}, path, normalise(value, { path, nullRemoves: mode === 'patch' }).value);
}

/** An item of a named list takes its name from the path, and may not give another. */
function withName(value: unknown, path: Path): unknown {
  const fields = nodeAt(path.slice(0, -1))?.keyed_by;
  if (!fields) return value;
  if (!isJsonObject(value)) throw new Fault('bad_request', `${showPath(path)} must be an object.`);
  const name = path.at(-1) ?? '';
  const parts = fields.length > 1 ? name.split('->') : [name];
  const naming = Object.fromEntries(fields.map((field, index) => [field, parts[index]]));
  const other = fields.find((field) => (value[field] ?? naming[field]) !== naming[field]);
  if (other) throw new Fault('bad_request', `The body's ${other} is not the one in the path.`);
  return { ...naming, ...value };
}
