import { namesAt, refuseProblems, same, valueAt, type Origins, type Problem } from '#config';
import { builtinTools, type Actor, type ConfigChange, type JsonObject } from '#contracts';
import type { Transaction } from '#event-store';
import { isMaster, requireScope } from '../access/actor.ts';
import { CeilingEnforcer } from '../ceilings/ceiling-enforcer.ts';
import type { Ceilings } from '../ceilings/ceilings.ts';
import { platformLimits } from '../ceilings/limits.ts';
import { dropAgentsFromKeys } from '../keys/agent-keys.ts';
import { checkDeclaredKeys, saveDeclaredKeys } from '../keys/declared-keys.ts';
import { rejectRequestsFor } from '../mcp-access/stale-requests.ts';
import { requireFreeName } from '../removals/removals.ts';
import { ListMasks } from '../secrets/list-masks.ts';
import type { References, SecretFiles } from '../secrets/secret-files.ts';
import type { ConfigStore, Stored } from './config-store.ts';
import { review, snapshotOf } from './review.ts';
import { requireUnchanged } from './revisions.ts';
import type { SandboxFlag } from './sandbox-flag.ts';
import { partOf, pathOfScope, PLATFORM, scopeOfPath, tenantsOf } from './scope.ts';

export interface Edit {
  actor: Actor;
  /** What history shows. It is published, so it holds nobody's text. */
  cause: string;
  /** The scopes that may change. */
  scopes: string[];
  propose: (stored: Stored) => JsonObject | Promise<JsonObject>;
  /** The values that the writer gave, as a file. A master's are ceilings even if they were there. */
  stated?: (stored: Stored) => JsonObject;
  /** Refuses when one of the scopes has changed since this revision. */
  ifRevision?: number;
  origins?: Origins;
  annotate?: (problem: Problem) => Problem;
  dryRun?: boolean;
}

export interface Edited {
  before: JsonObject;
  after: JsonObject;
  changedScopes: string[];
  /** What changes beside the documents: keys and ceilings. */
  effects: ConfigChange[];
  warnings: Problem[];
  revision: number;
  saved: boolean;
}

/** What is to be saved for one scope, beside its document. */
interface Draft {
  ceilings?: Ceilings;
  effects: ConfigChange[];
}

/** The one way in which configuration changes: guarded, checked, and saved whole or not at all. */
export class Editor {
  readonly masks: ListMasks;
  private readonly ceilings: CeilingEnforcer;

  constructor(
    private readonly store: ConfigStore,
    private readonly flag: SandboxFlag,
    private readonly secretFiles: SecretFiles,
  ) {
    this.masks = new ListMasks(store.vault);
    this.ceilings = new CeilingEnforcer(store);
  }

  /** Call it inside `store.exclusively`, unless it is a dry run. */
  async edit(tx: Transaction, edit: Edit): Promise<Edited> {
    const { actor, scopes, ifRevision } = edit;
    for (const scope of scopes) requireScope(actor, scope);
    if (ifRevision !== undefined) await requireUnchanged(this.store, tx, scopes, ifRevision);
    const named = await this.store.load(tx, scopes);
    const { document: reviewed, warnings, references } = await this.review(edit, named);
    const { stored, document } = await this.withTenantsReached(tx, named, reviewed);

    const before = stored.document;
    const { after, drafts } = await this.draft(tx, edit, stored, document);
    for (const scope of scopes)
      warnings.push(...(await checkDeclaredKeys(tx, scope, { before, after })));
    refuseProblems(warnings, edit.origins);
    const saved = !edit.dryRun && drafts.size > 0;
    if (saved) {
      const by = await this.store.nextRevision(tx, actor, edit.cause);
      for (const [scope, draft] of drafts) {
        if (!stored.rows.has(scope)) await requireFreeName(tx, scope);
        const suspended = isSuspended(actor, scope, stored, after);
        await this.store.save(tx, scope, { before, after, by, suspended, ...draft });
        await saveDeclaredKeys(tx, actor, scope, { before, after });
      }
    }
    const changedScopes = [...drafts.keys()];
    const effects = [...drafts.values()].flatMap((draft) => draft.effects);
    const revision = await this.store.revision(tx);
    const edited = { before, after, changedScopes, effects, warnings, revision, saved };
    if (edit.dryRun) return edited;
    await this.saveOrigins(tx, edit, edited);
    await this.secretFiles.save(tx, references, before, after);
    return edited;
  }

  private async review(
    edit: Edit,
    stored: Stored,
  ): Promise<ReturnType<typeof review> & { references: References }> {
    const { actor, scopes, origins = {}, annotate } = edit;
    const given = await edit.propose(stored);
    const { document: unmasked, problems } = this.masks.unmask(given, stored.document);
    refuseProblems(problems, origins);
    const sides = { proposed: unmasked, stored: stored.document };
    const { document: proposed, references } = await this.secretFiles.fill(actor, sides, origins);
    const tools = builtinTools();
    const reviewed = review({
      actor,
      scopes,
      stored,
      proposed,
      origins,
      builtinTools: tools,
      annotate,
      flag: this.flag,
    });
    return { ...reviewed, references };
  }

  /** A change of the platform's limits bears on every tenant, named or not. */
  private async withTenantsReached(
    tx: Transaction,
    stored: Stored,
    document: JsonObject,
  ): Promise<{ stored: Stored; document: JsonObject }> {
    const limitsIn = (file: JsonObject): JsonObject => platformLimits(snapshotOf(file, ''));
    if (same(limitsIn(stored.document), limitsIn(document))) return { stored, document };
    const all = await this.store.load(tx, await this.store.tenantNames(tx));
    const others = Object.entries(tenantsOf(all.document)).filter(
      ([name]) => !stored.rows.has(name),
    );
    const tenants = { ...Object.fromEntries(others), ...tenantsOf(document) };
    return { stored: all, document: { ...document, tenants } };
  }

  /** Holds each tenant to its ceilings, and finds the scopes that change. */
  private async draft(
    tx: Transaction,
    edit: Edit,
    stored: Stored,
    document: JsonObject,
  ): Promise<{ after: JsonObject; drafts: Map<string, Draft> }> {
    const before = stored.document;
    const stated = edit.stated?.(stored) ?? {};
    const drafts = new Map<string, Draft>();
    let after = document;
    for (const scope of new Set([...edit.scopes, ...stored.rows.keys()])) {
      const draft: Draft = { effects: [] };
      if (scope !== PLATFORM && partOf(after, scope)) {
        const held = isMaster(edit.actor)
          ? await this.ceilings.impose(tx, scope, { before, after }, stated)
          : await this.ceilings.guard(tx, scope, { before, after }, edit.origins ?? {});
        after = held.after;
        draft.ceilings = held.ceilings;
        draft.effects = [...held.adopted, ...(await this.disown(tx, edit, scope, before, after))];
      }
      const isChanged = !same(partOf(before, scope), partOf(after, scope));
      if (isChanged || draft.effects.length > 0) drafts.set(scope, draft);
    }
    return { after, drafts };
  }

  /** Whatever names an agent or a server that comes or goes was meant for the one that is gone. */
  private async disown(
    tx: Transaction,
    { actor, dryRun }: Edit,
    tenant: string,
    before: JsonObject,
    after: JsonObject,
  ): Promise<ConfigChange[]> {
    const turnover = (section: string): string[] => {
      const path = [...pathOfScope(tenant), section];
      const [earlier, later] = [new Set(namesAt(before, path)), new Set(namesAt(after, path))];
      return [...earlier, ...later].filter((name) => earlier.has(name) !== later.has(name));
    };
    const names = { agents: turnover('agents'), servers: turnover('mcp_servers') };
    if (!dryRun) await rejectRequestsFor(this.store, tx, { tenant, actor }, names);
    return dropAgentsFromKeys(tx, tenant, names.agents, dryRun);
  }

  private async saveOrigins(tx: Transaction, edit: Edit, edited: Edited): Promise<void> {
    const { before, after, revision, changedScopes } = edited;
    const fallback = `revision ${revision} (${edit.cause}, by ${edit.actor.name})`;
    const originsByScope = splitOrigins(edit.origins ?? {});
    for (const scope of new Set([...edit.scopes, ...changedScopes])) {
      const given = originsByScope.get(scope) ?? {};
      await this.store.saveOrigins(tx, scope, { before, after, given, fallback });
    }
  }
}

function isSuspended(actor: Actor, scope: string, stored: Stored, after: JsonObject): boolean {
  const isOff = (document: JsonObject): boolean =>
    valueAt(document, [...pathOfScope(scope), 'enabled']) === false;
  if (!isOff(after)) return false;
  return isOff(stored.document) ? Boolean(stored.rows.get(scope)?.suspended) : isMaster(actor);
}

function splitOrigins(origins: Origins): Map<string, Origins> {
  const byScope = new Map<string, Origins>();
  for (const [key, origin] of Object.entries(origins)) {
    // The file's own first line says nothing about what it leaves out.
    if (key === '/') continue;
    const scope = scopeOfPath(key.split('/').slice(1));
    const group = byScope.get(scope) ?? {};
    group[key] = origin;
    byScope.set(scope, group);
  }
  return byScope;
}
