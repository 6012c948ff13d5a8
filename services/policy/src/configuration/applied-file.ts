import { mapSecrets, secretsOf, withValue } from '#config';
import { type Actor, canonicalJson, type JsonObject } from '#contracts';
import type { Migration, Sql } from '#event-store';
import type { ConfigStore } from './config-store.ts';
import { removedPaths } from './file-changes.ts';
import { eventAt, type Position } from './revisions.ts';
import { partOf, scopesOf, tenantsOf, withPart } from './scope.ts';

export const appliedFileMigration: Migration = {
  name: 'AppliedFile',
  at: '2026-12-31T09:00:00Z',
  sql: 'ALTER TABLE policy.installation ADD COLUMN applied_file json',
};

interface Row {
  applied_digest: string | null;
  applied_file: {
    /** Without the tenants that have been removed, of which nothing may stay. */
    file: JsonObject;
    /** One for each tenant's part, by which a removed tenant's is known to be unedited. */
    digests: string[];
  } | null;
}

/** The file that was last applied with `if_changed`. Of its secrets, only keyed digests are kept. */
export class AppliedFile {
  constructor(private readonly store: ConfigStore) {}

  async is(sql: Sql, file: JsonObject): Promise<boolean> {
    const text =
      'SELECT FROM policy.installation WHERE applied_digest = $1 AND applied_file IS NOT NULL';
    return (await sql.query(text, [this.digestOf(canonicalJson(file))])).length > 0;
  }

  async save(
    sql: Sql,
    { file, unmasked, proposed }: Record<'file' | 'unmasked' | 'proposed', JsonObject>,
  ): Promise<void> {
    const parts = Object.entries(tenantsOf(unmasked));
    const tenants = Object.fromEntries(parts.filter(([name]) => partOf(proposed, name)));
    const kept = {
      file: mapSecrets({ ...unmasked, tenants }, ({ value }) => this.digestOf(value)),
      digests: parts.map((part) => this.digestOf(canonicalJson(part))),
    };
    await sql.query('UPDATE policy.installation SET applied_digest = $1, applied_file = $2', [
      this.digestOf(canonicalJson(file)),
      JSON.stringify(kept),
    ]);
  }

  /** A secret comes back as itself if it is stored, or in the new file. */
  async read(
    sql: Sql,
    actor: Actor,
    { file, unmasked, stored }: Record<'file' | 'unmasked' | 'stored', JsonObject>,
  ): Promise<JsonObject> {
    const [row] = await sql.query<Row>(
      'SELECT applied_digest, applied_file FROM policy.installation',
    );
    if (!row?.applied_digest) return {};
    if (row.applied_digest === this.digestOf(canonicalJson(file))) return unmasked;
    if (!row.applied_file) return this.fromHistory(sql, actor, file);
    const values = [unmasked, stored].flatMap(secretsOf).map(({ value }) => value);
    const byDigest = new Map(values.map((value) => [this.digestOf(value), value]));
    const earlier = mapSecrets(row.applied_file.file, ({ value }) => byDigest.get(value) ?? value);
    const digests = new Set(row.applied_file.digests);
    const unedited = Object.entries(tenantsOf(unmasked)).filter((part) =>
      digests.has(this.digestOf(canonicalJson(part))),
    );
    return { ...earlier, tenants: { ...tenantsOf(earlier), ...Object.fromEntries(unedited) } };
  }

  /** Where only the file's digest was stored, what its last apply left stands in for it. */
  private async fromHistory(sql: Sql, actor: Actor, later: JsonObject): Promise<JsonObject> {
    const positions = await sql.query<Position>(
      `SELECT tenant, max(version) AS version FROM policy.events
       WHERE tenant = ANY($1) AND type = 'config.changed' AND data::jsonb ->> 'key_id' = $2
         AND starts_with(data::jsonb ->> 'cause', 'apply') GROUP BY tenant`,
      [scopesOf(later), actor.key_id],
    );
    let file: JsonObject = {};
    for (const position of positions) {
      const event = await eventAt(this.store, sql, position);
      if (event.type === 'changed') file = withPart(file, position.tenant, event.payload.document);
    }
    // The rest may have come through the API, so it does not count as dropped from the file.
    return removedPaths(file, later).reduce((rest, path) => withValue(rest, path, undefined), file);
  }

  private digestOf(text: string): string {
    return this.store.vault.derive('applied', text);
  }
}
