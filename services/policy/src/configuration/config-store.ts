import { Any, Not } from 'typeorm';
import type { Bus } from '#bus';
import {
  diff,
  mapSecrets,
  maskSensitive,
  namesAt,
  pathKey,
  secretPath,
  secretsOf,
  type Origins,
  type Path,
} from '#config';
import { Fault, Policy, unwrap, type Actor, type ConfigChange, type JsonObject } from '#contracts';
import { requireWriter } from '../access/actor.ts';
import type { Database, EventStore, Sql, Stream, Transaction } from '#event-store';
import type { Ceilings } from '../ceilings/ceilings.ts';
import { beginRemoval } from '../removals/removals.ts';
import { noteRemovedAgents } from '../removals/removed-agents.ts';
import { CREDENTIAL_SECTIONS } from '../secrets/credential-place.ts';
import { RetiredSecrets } from '../secrets/retired-secrets.ts';
import type { Vault } from '../secrets/vault.ts';
import { describeChanges } from './describe-changes.ts';
import { scopeDecider, type Authorship, type ScopeCommand } from './scope.decider.ts';
import { asFile, partOf, pathOfScope, PLATFORM, withPart } from './scope.ts';
import { InstallationRow, OriginsRow, ScopeRow } from './configuration.entity.ts';

export interface Stored {
  /** The platform and the tenants that were asked for, in the shape of a file, secrets included. */
  document: JsonObject;
  rows: Map<string, ScopeRow>;
}

interface ScopeChange {
  before: JsonObject;
  after: JsonObject;
  by: Authorship;
  suspended: boolean;
  ceilings?: Ceilings;
  effects: ConfigChange[];
}

export const streamOf = (scope: string): Stream => ({ tenant: scope, id: scope });

export const noSuchTenant = (tenant: string): Fault =>
  new Fault('not_found', `There is no tenant ${JSON.stringify(tenant)}.`);

/** Each scope's stream, with the secrets and origins that are kept beside it. */
export class ConfigStore {
  readonly retired: RetiredSecrets;

  constructor(
    readonly database: Database,
    readonly events: EventStore,
    readonly vault: Vault,
    private readonly bus: Bus,
  ) {
    this.retired = new RetiredSecrets(vault);
  }

  /** Changes take turns, which gives them one order and each a steady view of the platform. */
  exclusively<Value>(work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    return this.database.transaction(async (tx) => {
      await tx.lock('policy changes');
      return work(tx);
    });
  }

  /** Sees documents, secrets and keys as of one moment. */
  steadily<Value>(work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    return this.database.transaction(async (tx) => {
      await tx.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY');
      return work(tx);
    });
  }

  async revision(sql: Sql): Promise<number> {
    return (await sql.repository(InstallationRow).maximum('revision')) ?? 0;
  }

  async nextRevision(tx: Transaction, actor: Actor, cause: string): Promise<Authorship> {
    requireWriter(actor);
    await tx.repository(InstallationRow).updateAll({ revision: () => 'revision + 1' });
    return { revision: await this.revision(tx), actor: actor.name, key_id: actor.key_id, cause };
  }

  async tenantNames(sql: Sql): Promise<string[]> {
    const rows = await sql
      .repository(ScopeRow)
      .find({ select: { scope: true }, where: { scope: Not(PLATFORM) }, order: { scope: 'ASC' } });
    return rows.map(({ scope }) => scope);
  }

  /** The platform always comes along. Secrets are masked. */
  async rows(sql: Sql, scopes: string[]): Promise<Map<string, ScopeRow>> {
    const rows = await sql
      .repository(ScopeRow)
      .find({ where: { scope: Any([PLATFORM, ...scopes]) }, order: { scope: 'ASC' } });
    return new Map(rows.map((row) => [row.scope, row]));
  }

  async load(sql: Sql, scopes: string[]): Promise<Stored> {
    const rows = await this.rows(sql, scopes);
    let document: JsonObject = {};
    for (const { scope, document: masked } of rows.values()) {
      const secrets = await this.vault.read(sql, scope);
      const open = mapSecrets(asFile(scope, masked), ({ path }) => secrets.get(keyOf(scope, path)));
      document = withPart(document, scope, partOf(open, scope) ?? {});
    }
    return { document, rows };
  }

  async save(tx: Transaction, scope: string, change: ScopeChange): Promise<void> {
    const before = asFile(scope, partOf(change.before, scope));
    const after = asFile(scope, partOf(change.after, scope));
    const { by, suspended, ceilings, effects } = change;
    const changes = describeChanges(before, after, effects);
    const document = partOf(maskSensitive(after), scope);
    await this.saveSecrets(tx, scope, before, after);
    if (document) {
      const agents = [...pathOfScope(scope), 'agents'];
      const remaining = new Set(namesAt(after, agents));
      const removed = namesAt(before, agents).filter((name) => !remaining.has(name));
      await noteRemovedAgents(tx, scope, removed, by.revision);
      return this.record(tx, scope, { type: 'change', by, changes, document, suspended, ceilings });
    }

    await this.retired.removeTenant(tx, scope);
    await beginRemoval(tx, scope, by.revision);
    return this.record(tx, scope, { type: 'remove', by, changes });
  }

  /** Puts a change of keys or credentials into the tenant's history, under a new revision. */
  async recordAccess(
    tx: Transaction,
    tenant: string,
    note: { actor: Actor; cause: string; changes: ConfigChange[]; userId?: string },
  ): Promise<void> {
    const by = await this.nextRevision(tx, note.actor, note.cause);
    const changes = { changes: note.changes, changes_omitted: 0 };
    await this.record(tx, tenant, { type: 'change_access', by, changes }, note.userId);
  }

  async origins(sql: Sql, scope: string): Promise<Origins> {
    return (await sql.repository(OriginsRow).findOneBy({ scope }))?.origins ?? {};
  }

  /** Whatever changed forgets its old lines. What `given` does not place gets the fallback. */
  async saveOrigins(
    tx: Transaction,
    scope: string,
    change: { before: JsonObject; after: JsonObject; given: Origins; fallback: string },
  ): Promise<void> {
    const after = partOf(change.after, scope);
    if (!after) return;
    const origins = await this.origins(tx, scope);
    const before = asFile(scope, partOf(change.before, scope));
    for (const { path, action } of diff(before, asFile(scope, after))) {
      const key = pathKey(path);
      for (const old of Object.keys(origins)) {
        if (old === key || old.startsWith(`${key}/`)) delete origins[old];
      }
      if (action !== 'removed') origins[key] = change.fallback;
    }
    const row = { scope, origins: { ...origins, ...change.given } };
    await tx.repository(OriginsRow).upsert(row, ['scope']);
  }

  private async record(
    tx: Transaction,
    scope: string,
    command: ScopeCommand,
    userId?: string,
  ): Promise<void> {
    unwrap(await this.events.execute(tx, scopeDecider, { ...streamOf(scope), userId }, command));
    tx.afterCommit(() => this.bus.notify(Policy.noteChange, {}));
  }

  private async saveSecrets(
    tx: Transaction,
    scope: string,
    before: JsonObject,
    after: JsonObject,
  ): Promise<void> {
    const valuesOf = (document: JsonObject): Map<string, string> =>
      new Map(secretsOf(document).map(({ path, value }) => [keyOf(scope, path), value]));
    const [earlier, later] = [valuesOf(before), valuesOf(after)];
    const gone = [...earlier.keys()].filter((key) => !later.has(key));
    const changed = [...later].filter(([key, value]) => earlier.get(key) !== value);
    await this.vault.remove(tx, scope, gone);
    await this.vault.write(tx, scope, new Map(changed));
    await this.retired.follow(tx, scope, before, after);

    // A later server or CLI of the same name must not inherit the users' credentials.
    const resourcesOf = (document: JsonObject): string[] =>
      CREDENTIAL_SECTIONS.flatMap((section) =>
        namesAt(document, [...pathOfScope(scope), section]).map((name) => `${section}/${name}`),
      );
    const remaining = resourcesOf(after);
    for (const resource of resourcesOf(before).filter((name) => !remaining.includes(name))) {
      await this.retired.retireCredentials(tx, scope, `${resource}/`);
    }
  }
}

const keyOf = (scope: string, path: Path): string =>
  secretPath(...path.slice(pathOfScope(scope).length));
