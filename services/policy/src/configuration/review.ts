import {
  describeProblem,
  makeSnapshot,
  mapSecrets,
  MASK,
  pathKey,
  refuseProblems,
  secretsOf,
  tidy,
  validate,
  type Origins,
  type Problem,
  type Secret,
  type Snapshot,
} from '#config';
import { Fault, type Actor, type JsonObject, type ToolSpec } from '#contracts';
import { isMaster, requireMaster } from '../access/actor.ts';
import { masterOnlyChanges } from '../access/master-scope.ts';
import { CHECKS } from '../checks/checks.ts';
import { readSettings } from '../checks/settings.ts';
import type { Stored } from './config-store.ts';
import { emptiedLists } from './emptied-lists.ts';
import type { SandboxFlag } from './sandbox-flag.ts';
import { asFile, partOf, pathOfScope, PLATFORM, withPart } from './scope.ts';

export interface Review {
  actor: Actor;
  scopes: string[];
  stored: Stored;
  proposed: JsonObject;
  origins: Origins;
  builtinTools: readonly ToolSpec[];
  flag?: SandboxFlag;
  /** Adds to a problem's message what only the kind of change can know. */
  annotate?: (problem: Problem) => Problem;
}

/** Pure. Throws for what may not be saved, and otherwise gives the document to store. */
export function review(given: Review): { document: JsonObject; warnings: Problem[] } {
  const { scopes, stored, origins, builtinTools, annotate = (problem) => problem } = given;
  const problems = emptiedLists(stored.document, given.proposed).map(annotate);
  let document = tidy(keepMaskedSecrets(given.proposed, stored.document, problems));
  const refuseErrors = (found: Problem[]): void => {
    problems.push(...found.map(annotate));
    refuseProblems(problems, origins);
  };
  refuseErrors(validate(document));

  for (const scope of scopes) {
    const part = partOf(document, scope);
    if (!part) continue;
    const read = readSettings(asFile(scope, part), scope, builtinTools);
    document = withPart(document, scope, partOf(read.document, scope) ?? part);
    problems.push(...read.problems);
  }
  if (!isMaster(given.actor)) scopes.forEach((scope) => guard(given, scope, document));
  refuseErrors(scopes.flatMap((scope) => checkChange(given, scope, document)));
  return { document, warnings: problems };
}

export const snapshotOf = (document: JsonObject, tenant: string): Snapshot =>
  makeSnapshot({ tenant, platform: partOf(document, PLATFORM), config: partOf(document, tenant) });

/** Finds what a mask stands for. A sensitive value never comes back as a visible one. */
export function secretFinder(stored: JsonObject): (secret: Secret) => string | undefined {
  const known = new Map(secretsOf(stored).map((secret) => [pathKey(secret.path), secret]));
  return ({ path, value, visible }) => {
    if (value !== MASK) return value;
    const found = known.get(pathKey(path));
    return visible && !found?.visible ? undefined : found?.value;
  };
}

function keepMaskedSecrets(
  proposed: JsonObject,
  stored: JsonObject,
  problems: Problem[],
): JsonObject {
  const find = secretFinder(stored);
  return mapSecrets(proposed, (secret) => {
    const value = find(secret);
    const message = 'is masked, but no stored value of that kind stands behind it. Give the value';
    if (value === undefined) problems.push({ path: secret.path, message });
    return value ?? MASK;
  });
}

function guard({ actor, stored, origins }: Review, tenant: string, document: JsonObject): void {
  const row = stored.rows.get(tenant);
  if (!row || !partOf(document, tenant)) requireMaster(actor, 'create or remove a tenant');
  const after = snapshotOf(document, tenant);
  if (row?.suspended && after.config.enabled) {
    requireMaster(actor, 'enable a tenant that a master key disabled');
  }
  const reaching = masterOnlyChanges(snapshotOf(stored.document, tenant), after);
  if (reaching.length === 0) return;
  throw new Fault('denied', reaching.map((each) => describeProblem(each, origins)).join('\n'));
}

/** A mistake that is stored already only gets a warning, so that it blocks no other change. */
function checkChange(given: Review, scope: string, file: JsonObject): Problem[] {
  const found = runChecks(given, scope, file);
  if (found.every(({ warning }) => warning)) return found;
  // The advice after the first sentence moves with the names around it.
  const keyOf = ({ path, message }: Problem): string => pathKey(path) + message.split('. ')[0];
  const earlier = runChecks(given, scope, given.stored.document).filter(({ warning }) => !warning);
  const stored = new Set(earlier.map(keyOf));
  return found.map((each) => (stored.has(keyOf(each)) ? { ...each, warning: true } : each));
}

function runChecks(given: Review, scope: string, file: JsonObject): Problem[] {
  const { builtinTools } = given;
  const stored = partOf(given.stored.document, scope) ?? {};
  const document = partOf(file, scope);
  if (!document) return [];
  const isPlatform = scope === PLATFORM;
  const { journal: _journal, identity: _identity, prices: _prices, ...shared } = document;
  const inForce = given.flag?.over(file) ?? file;
  const snapshot = isPlatform ? makeSnapshot({ config: shared }) : snapshotOf(inForce, scope);
  const found = CHECKS.flatMap((check) => [
    ...check({ snapshot, isPlatform, document, stored, builtinTools }),
  ]);
  return found.map((problem) => ({ ...problem, path: [...pathOfScope(scope), ...problem.path] }));
}
