import {
  describeProblem,
  diff,
  isWithin,
  makeSnapshot,
  maskAll,
  maskSensitive,
  merge,
  normalise,
  pack,
  refuseProblems,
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
import { namingKeyOf } from '../removals/removal.table.ts';
import { canonicalJson } from './canonical.ts';
import { noSuchTenant, type ConfigStore, type Stored } from './config-store.ts';
import { CHANGES_LISTED_MAX, describeChanges } from './describe-changes.ts';
import type { Edit, Edited, Editor } from './editor.ts';
import { asFile, nameOfScope, partOf, PLATFORM, scopesOf, tenantsOf, withPart } from './scope.ts';

const WARNINGS_LISTED_MAX = 100;

export function reportOf(edited: Edited, origins: Origins = {}, kept: Path[] = []): ChangeReport {
  const { before, after, revision, saved, warnings } = edited;
  return {
    revision,
    saved,
    ...describeChanges(before, after),
    kept: kept.slice(0, CHANGES_LISTED_MAX).map(showPath),
    warnings: warnings.slice(0, WARNINGS_LISTED_MAX).map((each) => describeProblem(each, origins)),
  };
}

/** Configuration as code: whole files in and out. */
export class Files {
  constructor(
    private readonly store: ConfigStore,
    private readonly editor: Editor,
  ) {}

  async apply(request: ApplyRequest): Promise<ChangeReport> {
    const { actor, dry_run, if_changed } = request;
    const source = await readSource(actor, request.packed);
    if (if_changed) requireMaster(actor, 'apply with if_changed');
    const digest = this.store.vault.derive('applied', canonicalJson(source.document));
    return this.store.exclusively(async (tx) => {
      if (if_changed && (await wasApplied(tx, digest))) {
        const nothing = { changes: [], changes_omitted: 0, kept: [], warnings: [] };
        return { revision: await this.store.revision(tx), saved: false, ...nothing };
      }
      const kept: Path[] = [];
      const edit = editOf(source, request, kept);
      const edited = await this.editor.edit(tx, { ...edit, dryRun: dry_run });
      if (if_changed && !dry_run) {
        await tx.query('UPDATE policy.installation SET applied_digest = $1', [digest]);
      }
      const unpruned = request.prune ? unprunedPlatform(edited.after, source.document) : [];
      const warnings = [...unpruned, ...edited.warnings];
      return reportOf({ ...edited, warnings }, source.origins, kept);
    });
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
      return { tenants, warnings, snapshot: { ...makeSnapshot(parts) } };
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
      const packed = await pack(tidy(maskSensitive(shown)));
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
  const scopes = scopesOf(document);
  const propose = (stored: Stored): JsonObject => {
    for (const { scope, revision } of stored.rows.values()) {
      if (!scopes.includes(scope) || revision <= (if_revision ?? Infinity)) continue;
      const since = `changed in revision ${revision}, after ${if_revision}`;
      throw new Fault(
        'conflict',
        `The configuration of ${nameOfScope(scope)} ${since}. Look again.`,
      );
    }
    const merged = merge(stored.document, document);
    const pruned = Object.entries(tenantsOf(document)).reduce(
      (file, [tenant, part]) => withPart(file, tenant, part),
      merged,
    );
    if (prune) return pruned;
    const removed = diff(merged, pruned).filter(({ action }) => action === 'removed');
    kept.push(...removed.map(({ path }) => path));
    return merged;
  };
  const annotate = (problem: Problem): Problem => {
    if (!kept.some((path) => isWithin(problem.path, path))) return problem;
    const message = `${problem.message} (it is stored, and not in the file: --prune removes it)`;
    return { ...problem, message };
  };
  return { actor, cause: prune ? 'apply --prune' : 'apply', scopes, origins, propose, annotate };
}

/** Someone who takes a platform key out of the file and prunes must learn that it still holds. */
function unprunedPlatform(saved: JsonObject, file: JsonObject): Problem[] {
  if (!scopesOf(file).includes(PLATFORM)) return [];
  const message =
    'is not in the file, but stays: prune works only inside tenants. ' +
    'Give it an empty or default value, or remove it with PATCH /v1/admin/platform';
  return diff(partOf(saved, PLATFORM) ?? {}, partOf(file, PLATFORM) ?? {})
    .filter(({ action }) => action === 'removed')
    .map(({ path }) => ({ path, message, origin: '', warning: true }));
}

async function wasApplied(tx: Transaction, digest: string): Promise<boolean> {
  const text = 'SELECT FROM policy.installation WHERE applied_digest = $1';
  return (await tx.query(text, [digest])).length > 0;
}
