import { same, valueAt, type Origins, type Problem } from '#config';
import { builtinTools, type Actor, type JsonObject } from '#contracts';
import type { Transaction } from '#event-store';
import { isMaster, requireScope } from '../access/actor.ts';
import { requireFreeName } from '../removals/removal.table.ts';
import type { ConfigStore, Stored } from './config-store.ts';
import { review } from './review.ts';
import { partOf, pathOfScope, scopeOfPath } from './scope.ts';

export interface Edit {
  actor: Actor;
  /** What history shows. It is published, so it holds nobody's text. */
  cause: string;
  /** The scopes that may change. */
  scopes: string[];
  propose: (stored: Stored) => JsonObject | Promise<JsonObject>;
  origins?: Origins;
  annotate?: (problem: Problem) => Problem;
  dryRun?: boolean;
}

export interface Edited {
  before: JsonObject;
  after: JsonObject;
  changedScopes: string[];
  warnings: Problem[];
  revision: number;
  saved: boolean;
}

/** The one way in which configuration changes: guarded, checked, and saved whole or not at all. */
export class Editor {
  constructor(private readonly store: ConfigStore) {}

  /** Call it inside `store.exclusively`, unless it is a dry run. */
  async edit(tx: Transaction, edit: Edit): Promise<Edited> {
    const { actor, scopes, origins = {}, annotate } = edit;
    for (const scope of scopes) requireScope(actor, scope);
    const stored = await this.store.load(tx, scopes);
    const proposed = await edit.propose(stored);
    const reviewed = review({
      actor,
      scopes,
      stored,
      proposed,
      origins,
      builtinTools: builtinTools(),
      annotate,
    });

    const [before, after] = [stored.document, reviewed.document];
    const changedScopes = scopes.filter(
      (scope) => !same(partOf(before, scope), partOf(after, scope)),
    );
    const saved = !edit.dryRun && changedScopes.length > 0;
    if (saved) {
      const by = await this.store.nextRevision(tx, actor, edit.cause);
      for (const scope of changedScopes) {
        if (!stored.rows.has(scope)) await requireFreeName(tx, scope);
        const suspended = isSuspended(actor, scope, stored, after);
        await this.store.save(tx, scope, { before, after, by, suspended });
      }
    }
    const revision = await this.store.revision(tx);
    const fallback = `revision ${revision} (${edit.cause}, by ${actor.name})`;
    const originsByScope = splitOrigins(origins);
    for (const scope of edit.dryRun ? [] : scopes) {
      const given = originsByScope.get(scope) ?? {};
      await this.store.saveOrigins(tx, scope, { before, after, given, fallback });
    }
    return { before, after, changedScopes, warnings: reviewed.warnings, revision, saved };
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
