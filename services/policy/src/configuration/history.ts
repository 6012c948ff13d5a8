import { mapSecrets, namesAt, pathKey, type Problem, secretsOf, valueAt } from '#config';
import {
  type Actor,
  type ChangeReport,
  Fault,
  type HistoryEntry,
  type HistoryPage,
  type JsonObject,
  REVISION_MAX,
  type RevisionRequest,
  type RollbackRequest,
  type ScopePageRequest,
} from '#contracts';
import type { Recorded, Sql } from '#event-store';
import { chosenTenant, isMaster } from '../access/actor.ts';
import { cursorOf, pageOf, sizeOf } from '../paging.ts';
import { lastRemoval } from '../removals/removals.ts';
import { CREDENTIAL_SECTIONS, credentialScopeOf } from '../secrets/credential-place.ts';
import { type ConfigStore, type Stored } from './config-store.ts';
import type { Editor } from './editor.ts';
import { EMPTIED } from './emptied-lists.ts';
import { reportOf } from './files.ts';
import { secretFinder } from './review.ts';
import { eventAt, REVISION, type Position } from './revisions.ts';
import type { ScopeEvent } from './scope.decider.ts';
import { nameOfScope, partOf, pathOfScope, PLATFORM, withPart } from './scope.ts';

const GONE = 'which this rollback removes for good';

export class History {
  constructor(
    private readonly store: ConfigStore,
    private readonly editor: Editor,
  ) {}

  async list(request: ScopePageRequest): Promise<HistoryPage> {
    const { database } = this.store;
    const tenant = chosenTenant(request.actor, request.tenant) ?? null;
    const [, revision = REVISION_MAX, scope = ''] =
      /^(\d{1,9}) (.*)$/.exec(cursorOf(request)) ?? [];
    const positions = await database.query<Position>(
      `SELECT tenant, version FROM policy.events
       WHERE tenant = coalesce($1, tenant) AND (${REVISION}, tenant) < ($2, $3) AND ${REVISION} > $5
       ORDER BY ${REVISION} DESC, tenant DESC LIMIT $4`,
      [tenant, revision, scope, sizeOf(request) + 1, await hiddenUpTo(database, request.actor)],
    );
    const entries: HistoryEntry[] = [];
    for (const position of positions) {
      entries.push(entryOf(position.tenant, await eventAt(this.store, database, position)));
    }
    return pageOf(request, entries, (entry) => `${entry.revision} ${entry.tenant || PLATFORM}`);
  }

  async get({ actor, tenant, revision }: RevisionRequest): Promise<HistoryEntry> {
    const { database } = this.store;
    const scope = chosenTenant(actor, tenant) ?? PLATFORM;
    const [position] = await database.query<Position>(
      `SELECT tenant, version FROM policy.events
       WHERE tenant = $1 AND ${REVISION} = $2 AND ${REVISION} > $3 ORDER BY version LIMIT 1`,
      [scope, /^\d{1,9}$/.test(revision) ? revision : 0, await hiddenUpTo(database, actor)],
    );
    if (!position)
      throw new Fault('not_found', `There is no such revision of ${nameOfScope(scope)}.`);
    return entryOf(scope, await eventAt(this.store, database, position));
  }

  async rollback({ actor, revision, ...request }: RollbackRequest): Promise<ChangeReport> {
    const tenant = chosenTenant(actor, request.tenant) ?? null;
    return this.store.exclusively(async (tx) => {
      const newest = await this.store.revision(tx);
      if (revision < 1 || revision > newest) {
        throw new Fault('not_found', `There is no revision ${revision}. The newest is ${newest}.`);
      }
      if (revision <= (await hiddenUpTo(tx, actor))) {
        throw new Fault('not_found', `Revision ${revision} is from before this tenant was made.`);
      }
      const moved = await tx.query<Position>(
        `SELECT DISTINCT tenant FROM policy.events WHERE tenant = coalesce($1, tenant) AND ${REVISION} > $2`,
        [tenant, revision],
      );
      const scopes = moved.map((row) => row.tenant).sort();
      const notes: Problem[] = [];
      const edited = await this.editor.edit(tx, {
        actor,
        cause: `rollback to ${revision}`,
        scopes,
        dryRun: request.dry_run,
        ifRevision: request.if_revision,
        // The list was empty at that revision, and nobody could write it otherwise now.
        annotate: (problem) =>
          problem.message === EMPTIED ? { ...problem, warning: true } : problem,
        propose: async (stored) => {
          let document = stored.document;
          for (const scope of scopes) {
            const earlier = await this.documentAt(tx, scope, revision);
            document = restore(document, scope, earlier, notes);
            notes.push(...(await this.lostCredentials(tx, scope, stored, document)));
          }
          return withoutLostSecrets(document, stored, notes);
        },
      });
      return reportOf({ ...edited, warnings: [...notes, ...edited.warnings] });
    });
  }

  private async lostCredentials(
    sql: Sql,
    scope: string,
    stored: Stored,
    document: JsonObject,
  ): Promise<Problem[]> {
    const removed = CREDENTIAL_SECTIONS.map((section) => [...pathOfScope(scope), section])
      .flatMap((section) => namesAt(stored.document, section).map((name) => [...section, name]))
      .filter((path) => valueAt(document, path) === undefined);
    const notes: Problem[] = [];
    for (const path of removed) {
      const range = { prefix: `${path.slice(-2).join('/')}/`, limit: 1 };
      const held = await this.store.vault.read(sql, credentialScopeOf(scope), range);
      const message = `has users' own credentials, ${GONE}`;
      if (held.size > 0) notes.push({ path, message, warning: true });
    }
    return notes;
  }

  private async documentAt(
    sql: Sql,
    scope: string,
    revision: number,
  ): Promise<JsonObject | undefined> {
    const [position] = await sql.query<Position>(
      `SELECT tenant, version FROM policy.events
       WHERE tenant = $1 AND ${REVISION} <= $2 AND type IN ('config.changed', 'config.removed')
       ORDER BY version DESC LIMIT 1`,
      [scope, revision],
    );
    const event = position && (await eventAt(this.store, sql, position));
    if (event?.type === 'changed') return event.payload.document;
    return scope === PLATFORM ? {} : undefined;
  }
}

/** Only the master sees the history of an earlier tenant of the same name. */
const hiddenUpTo = async (sql: Sql, actor: Actor): Promise<number> =>
  isMaster(actor) ? 0 : lastRemoval(sql, actor.tenant);

const entryOf = (scope: string, { at, data, payload }: Recorded<ScopeEvent>): HistoryEntry => ({
  revision: data.revision,
  tenant: scope === PLATFORM ? '' : scope,
  at: at.toISOString(),
  actor: data.actor,
  key_id: data.key_id,
  cause: data.cause,
  changes: payload?.changes ?? [],
  changes_omitted: payload?.changes_omitted ?? 0,
});

/** Nothing that only its owner could give again is thrown away: not a tenant, nor its secrets. */
function restore(
  document: JsonObject,
  scope: string,
  earlier: JsonObject | undefined,
  notes: Problem[],
): JsonObject {
  const current = partOf(document, scope);
  if (!earlier) {
    const message = 'did not exist at that revision, and is left as it is';
    if (current) notes.push({ path: pathOfScope(scope), message, warning: true });
    return document;
  }
  const { secrets, scrub_values, keys } = current ?? {};
  const kept = { ...(secrets ? { secrets } : {}), ...(scrub_values ? { scrub_values } : {}) };
  const { keys: _earlierKeys, ...rest } = earlier;
  return withPart(document, scope, { ...rest, ...kept, ...(keys ? { keys } : {}) });
}

function withoutLostSecrets(document: JsonObject, stored: Stored, notes: Problem[]): JsonObject {
  const remaining = new Set(secretsOf(document).map(({ path }) => pathKey(path)));
  for (const { path, visible } of secretsOf(stored.document)) {
    if (visible || remaining.has(pathKey(path))) continue;
    notes.push({ path, message: `is a secret, ${GONE}`, warning: true });
  }
  const find = secretFinder(stored.document);
  return mapSecrets(document, (secret) => {
    const value = find(secret);
    const message = 'was a secret, which a rollback does not bring back. Set it again';
    if (value === undefined) notes.push({ path: secret.path, message, warning: true });
    return value;
  });
}
