import {
  describeProblem,
  diff,
  isWithin,
  makeSnapshot,
  maskAll,
  merge,
  normalise,
  pack,
  pathKey,
  refuseProblems,
  same,
  showPath,
  tidy,
  unpack,
  type ConfigSource,
  type Origins,
  type Path,
  type Problem,
} from '#config';
import {
  Fault,
  isJsonObject,
  type Actor,
  type ApplyRequest,
  type ChangeReport,
  type JsonObject,
  type PackedDocument,
  type PreviewReply,
  type PreviewRequest,
  type ScopeRequest,
} from '#contracts';
import type { Transaction } from '#event-store';
import { chosenTenant, requireMaster, requireTenant } from '../access/actor.ts';
import { namingKeyOf } from '../removals/removals.ts';
import { AppliedFile } from './applied-file.ts';
import { noSuchTenant, type ConfigStore, type Stored } from './config-store.ts';
import { CHANGES_LISTED_MAX, describeChanges } from './describe-changes.ts';
import type { Edit, Edited, Editor } from './editor.ts';
import {
  droppedFromPlatform,
  leftOut,
  removedPaths,
  withChanges,
  withTenantsOf,
} from './file-changes.ts';
import { asFile, partOf, PLATFORM, scopesOf, tenantsOf } from './scope.ts';

const WARNINGS_LISTED_MAX = 100;

export function reportOf(edited: Edited, origins: Origins = {}, kept: Path[] = []): ChangeReport {
  const { before, after, effects, revision, saved, warnings } = edited;
  return {
    revision,
    saved,
    ...describeChanges(before, after, effects),
    kept: kept.slice(0, CHANGES_LISTED_MAX).map(showPath),
    warnings: warnings.slice(0, WARNINGS_LISTED_MAX).map((each) => describeProblem(each, origins)),
  };
}

/** Configuration as code: whole files in and out. */
export class Files {
  private readonly applied: AppliedFile;

  constructor(
    private readonly store: ConfigStore,
    private readonly editor: Editor,
  ) {
    this.applied = new AppliedFile(store);
  }

  async apply(request: ApplyRequest): Promise<ChangeReport> {
    const { actor, dry_run, if_changed } = request;
    const source = await readSource(actor, request.packed);
    if (if_changed) requireMaster(actor, 'apply with if_changed');
    return this.store.exclusively(async (tx) => {
      if (if_changed && (await this.applied.is(tx, source.document))) {
        const nothing = { changes: [], changes_omitted: 0, kept: [], warnings: [] };
        return { revision: await this.store.revision(tx), saved: false, ...nothing };
      }
      const kept: Path[] = [];
      const edit = if_changed
        ? await this.editOfChanges(tx, source, request, kept)
        : editOf(source, request, kept);
      const edited = await this.editor.edit(tx, { ...edit, dryRun: dry_run });
      const unpruned = request.prune ? unprunedPlatform(edited.after, source.document) : [];
      const warnings = [...unpruned, ...edited.warnings];
      return reportOf({ ...edited, warnings }, source.origins, kept);
    });
  }

  /** Applies only what the file has changed, so that what the API changed meanwhile stays. */
  private async editOfChanges(
    tx: Transaction,
    { document: file, origins }: ConfigSource,
    request: ApplyRequest,
    kept: Path[],
  ): Promise<Edit> {
    const { actor, prune, dry_run } = request;
    const scopes = [...new Set([PLATFORM, ...scopesOf(file)])];
    const { document: stored } = await this.store.load(tx, scopes);
    const unmasked = this.editor.masks.unmask(file, stored).document;
    const earlier = await this.applied.read(tx, actor, { file, unmasked, stored });
    const proposed = withChanges(stored, earlier, unmasked, prune);
    if (!dry_run) await this.applied.save(tx, { file, unmasked, proposed });
    kept.push(...leftOut(proposed, unmasked), ...droppedFromPlatform(proposed, earlier, unmasked));

    const overruled = diff(unmasked, proposed).filter(({ action }) => action === 'changed');
    const isInForce = ([key]: [string, string]): boolean =>
      !overruled.some(({ path }) => `${key}/`.startsWith(`${pathKey(path)}/`));
    const lines = Object.fromEntries(Object.entries(origins).filter(isInForce));
    const whole = editOf({ document: file, origins: lines }, request, kept);
    return { ...whole, scopes, propose: () => proposed, stated: () => file };
  }

  async preview(request: PreviewRequest): Promise<PreviewReply> {
    const { actor, tenant } = request;
    const source = await readSource(actor, request.packed);
    const onlyTenant = chosenTenant(actor, '');
    if (tenant) requireTenant(actor, tenant);
    return this.store.steadily(async (tx) => {
      const edited = await this.editor.edit(tx, { ...editOf(source, request, []), dryRun: true });
      const { changedScopes, revision } = edited;
      const reached = changedScopes.includes(PLATFORM) ? await this.store.tenantNames(tx) : [];
      const tenants = [...new Set([...reached, ...changedScopes])]
        .filter((name) => name !== PLATFORM && name === (onlyTenant ?? name))
        .sort();
      const { warnings } = reportOf(edited, source.origins);
      if (!tenant) return { tenants, warnings };

      const after = maskAll(edited.after);
      const rows = await this.store.rows(tx, [tenant]);
      const config = partOf(after, tenant) ?? rows.get(tenant)?.document;
      if (!config) throw noSuchTenant(tenant);
      const naming_key = await namingKeyOf(tx, this.store.vault, tenant);
      const parts = { tenant, revision, naming_key, platform: partOf(after, PLATFORM), config };
      return { tenants, warnings, snapshot: makeSnapshot(parts) };
    });
  }

  async export({ actor, tenant: asked }: ScopeRequest): Promise<PackedDocument> {
    const tenant = chosenTenant(actor, asked);
    return this.store.steadily(async (tx) => {
      const stored = await this.store.load(
        tx,
        tenant ? [tenant] : await this.store.tenantNames(tx),
      );
      if (tenant && !stored.rows.has(tenant)) throw noSuchTenant(tenant);
      const shown = tenant ? asFile(tenant, partOf(stored.document, tenant)) : stored.document;
      const packed = await pack(tidy(this.editor.masks.mask(shown)));
      return { packed, revision: await this.store.revision(tx) };
    });
  }

  async origins({ actor, tenant }: ScopeRequest): Promise<PackedDocument> {
    requireTenant(actor, tenant);
    return this.store.steadily(async (tx) => {
      const platform = await this.store.origins(tx, PLATFORM);
      const packed = await pack({ ...platform, ...(await this.store.origins(tx, tenant)) });
      return { packed, revision: await this.store.revision(tx) };
    });
  }
}

/** The sender's own reading is not trusted: this one decides. */
async function readSource(actor: Actor, packed: string): Promise<ConfigSource> {
  chosenTenant(actor, '');
  const { document, origins = {} } = await unpack<Partial<ConfigSource>>(packed);
  if (Object.values(origins).some((origin) => typeof origin !== 'string')) {
    throw new Fault('bad_request', 'Each value of origins must be text, as in file:line.');
  }
  const { value, problems } = normalise(document);
  refuseProblems(problems, origins);
  if (!isJsonObject(value)) throw new Fault('bad_request', 'The configuration must be an object.');
  if (!isJsonObject(value.tenants ?? {})) {
    refuseProblems([{ path: ['tenants'], message: 'must be a map of tenants by name' }], origins);
  }
  for (const tenant of Object.keys(tenantsOf(value))) requireTenant(actor, tenant);
  return { document: value, origins };
}

function editOf(
  { document, origins }: ConfigSource,
  { actor, prune, if_revision }: Pick<ApplyRequest, 'actor' | 'prune' | 'if_revision'>,
  kept: Path[],
): Edit {
  const propose = (stored: Stored): JsonObject => {
    const merged = merge(stored.document, document);
    if (prune) return withTenantsOf(merged, document);
    kept.push(...leftOut(merged, document));
    return merged;
  };
  // An export that is applied again repeats a tenant whole, and states nothing of its own.
  const stated = (stored: Stored): JsonObject => {
    const [given, held] = [tidy(maskAll(document)), maskAll(stored.document)];
    const isNews = ([name]: [string, unknown]): boolean =>
      !same(partOf(given, name), partOf(held, name));
    return { tenants: Object.fromEntries(Object.entries(tenantsOf(document)).filter(isNews)) };
  };
  const annotate = (problem: Problem): Problem => {
    if (!kept.some((path) => isWithin(problem.path, path))) return problem;
    const message = `${problem.message} (it is stored, and not in the file: --prune removes it)`;
    return { ...problem, message };
  };
  const [cause, scopes] = [prune ? 'apply --prune' : 'apply', scopesOf(document)];
  return { actor, cause, scopes, origins, propose, stated, annotate, ifRevision: if_revision };
}

/** Someone who takes a platform key out of the file and prunes must learn that it still holds. */
function unprunedPlatform(saved: JsonObject, file: JsonObject): Problem[] {
  if (!scopesOf(file).includes(PLATFORM)) return [];
  const message =
    'is not in the file, but stays: prune works only inside tenants. ' +
    'Give it an empty or default value, or remove it with PATCH /v1/admin/platform';
  return removedPaths(partOf(saved, PLATFORM) ?? {}, partOf(file, PLATFORM) ?? {}).map((path) => ({
    path,
    message,
    origin: '',
    warning: true,
  }));
}
