import { IsNull, Not } from 'typeorm';
import { mapSecrets, secretsOf, withValue } from '#config';
import { type Actor, canonicalJson, type JsonObject } from '#contracts';
import type { Migration, Sql } from '#event-store';
import type { ConfigStore } from './config-store.ts';
import { removedPaths } from './file-changes.ts';
import { eventAt, type Position } from './revisions.ts';
import { partOf, scopesOf, tenantsOf, withPart } from './scope.ts';
import { InstallationRow } from './configuration.entity.ts';

export const appliedFileMigration: Migration = {
  name: 'AppliedFile',
  at: '2026-12-31T09:00:00Z',
  sql: 'ALTER TABLE policy.installation ADD COLUMN applied_file json',
};

/** The file that was last applied with `if_changed`. Of its secrets, only keyed digests are kept. */
export class AppliedFile {
  constructor(private readonly store: ConfigStore) {}

  async is(sql: Sql, file: JsonObject): Promise<boolean> {
    return sql.repository(InstallationRow).existsBy({
      applied_digest: this.digestOf(canonicalJson(file)),
      applied_file: Not(IsNull()),
    });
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
    await sql
      .repository(InstallationRow)
      .updateAll({ applied_digest: this.digestOf(canonicalJson(file)), applied_file: kept });
  }

  /** A secret comes back as itself if it is stored, or in the new file. */
  async read(
    sql: Sql,
    actor: Actor,
    { file, unmasked, stored }: Record<'file' | 'unmasked' | 'stored', JsonObject>,
  ): Promise<JsonObject> {
    const [row] = await sql.repository(InstallationRow).find();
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
