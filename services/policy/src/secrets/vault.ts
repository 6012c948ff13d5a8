import { createHmac, randomBytes } from 'node:crypto';
import { And, Any, type FindOperator, MoreThan, Raw } from 'typeorm';
import type { RekeyReport } from '#contracts';
import { Cipher, type Database, type Sql, startsWith } from '#event-store';
import { SecretRow } from './secret.entity.ts';

const ROOT = { scope: '_installation', path: 'root' };
const REKEY_PAGE_SIZE = 200;

const bindingOf = ({ scope, path }: Omit<SecretRow, 'sealed'>): string => `${scope}/${path}`;

/**
 * All that is sealed under the encryption keys, in one table. Every other key derives from a root
 * secret kept here, so rekeying touches no other table and no workspace changes its name.
 */
export class Vault {
  private constructor(
    private readonly database: Database,
    private readonly cipher: Cipher,
    private readonly root: string,
  ) {}

  static async open(database: Database, encryptionKeys: string[]): Promise<Vault> {
    const cipher = new Cipher(encryptionKeys);
    const missing = [...(await usage(database)).keys()].filter((id) => !cipher.keyIds.includes(id));
    if (missing.length > 0) {
      throw new Error(
        `The stored secrets are sealed with the encryption key ${missing.join(' and ')}, but ` +
          `TOOLPLANE_ENCRYPTION_KEYS holds ${cipher.keyIds.join(' and ')}. Nothing was changed. ` +
          'Add the right key to the list and start again.',
      );
    }
    const fresh = cipher.seal(randomBytes(32).toString('hex'), bindingOf(ROOT));
    const [row] = await database.query<SecretRow>(
      `INSERT INTO policy.secrets AS stored VALUES ($1, $2, $3)
       ON CONFLICT (scope, path) DO UPDATE SET sealed = stored.sealed RETURNING sealed`,
      [ROOT.scope, ROOT.path, fresh],
    );
    return new Vault(database, cipher, cipher.open(row?.sealed ?? '', bindingOf(ROOT)));
  }

  /** The same for the same purpose and text, for as long as the installation lives. */
  derive(purpose: string, text: string): string {
    return createHmac('sha256', this.root).update(`${purpose}:${text}`).digest('hex');
  }

  dataKeyOf(tenant: string): string {
    return this.derive('data', tenant);
  }

  cipherOf(tenant: string): Promise<Cipher> {
    return Promise.resolve(new Cipher([this.dataKeyOf(tenant)]));
  }

  /** By path, in order. */
  async read(
    sql: Sql,
    scope: string,
    { prefix = '', after = '', limit }: { prefix?: string; after?: string; limit?: number } = {},
  ): Promise<Map<string, string>> {
    const rows = await sql.repository(SecretRow).find({
      where: { scope, path: And(startsWith(prefix), MoreThan(after)) },
      order: { path: 'ASC' },
      take: limit,
    });
    return new Map(rows.map((row) => [row.path, this.cipher.open(row.sealed, bindingOf(row))]));
  }

  async write(sql: Sql, scope: string, values: Map<string, string>): Promise<void> {
    if (values.size === 0) return;
    const seal = ([path, value]: [string, string]): string =>
      this.cipher.seal(value, bindingOf({ scope, path }));
    // As arrays, since an upsert would take three of a statement's 65,535 parameters for each.
    await sql.query(
      `INSERT INTO policy.secrets SELECT $1, * FROM unnest($2::text[], $3::text[])
       ON CONFLICT (scope, path) DO UPDATE SET sealed = excluded.sealed`,
      [scope, [...values.keys()], [...values].map(seal)],
    );
  }

  /** Returns how many there were. */
  async remove(sql: Sql, scope: string, paths: string[]): Promise<number> {
    return paths.length === 0 ? 0 : removeWhere(sql, scope, Any(paths));
  }

  removeUnder(sql: Sql, scope: string, prefix: string): Promise<number> {
    return removeWhere(sql, scope, startsWith(prefix));
  }

  /** For paths whose third part names a person. */
  removeOfPerson(sql: Sql, scope: string, person: string): Promise<number> {
    return removeWhere(
      sql,
      scope,
      Raw((path) => `split_part(${path}, '/', 3) = :person`, { person }),
    );
  }

  async rekey(): Promise<RekeyReport> {
    let resealed = 0;
    for (let count = -1; count !== 0; resealed += count) count = await this.resealPage();
    const counts = await usage(this.database);
    const ids = new Set([...this.cipher.keyIds, ...counts.keys()]);
    return { resealed, keys: [...ids].map((id) => ({ key_id: id, values: counts.get(id) ?? 0 })) };
  }

  private resealPage(): Promise<number> {
    return this.database.transaction(async (tx) => {
      const rows = await tx.query<SecretRow>(
        `SELECT scope, path, sealed FROM policy.secrets WHERE split_part(sealed, '.', 1) = ANY($1)
         ORDER BY scope, path LIMIT $2 FOR UPDATE`,
        [this.cipher.keyIds.slice(1), REKEY_PAGE_SIZE],
      );
      for (const row of rows) {
        const value = this.cipher.open(row.sealed, bindingOf(row));
        await this.write(tx, row.scope, new Map([[row.path, value]]));
      }
      return rows.length;
    });
  }
}

async function removeWhere(sql: Sql, scope: string, path: FindOperator<string>): Promise<number> {
  return (await sql.repository(SecretRow).delete({ scope, path })).affected ?? 0;
}

async function usage(sql: Sql): Promise<Map<string, number>> {
  const rows = await sql.query<{ id: string; count: number }>(
    `SELECT split_part(sealed, '.', 1) AS id, count(*) FROM policy.secrets GROUP BY 1 ORDER BY 1`,
  );
  return new Map(rows.map(({ id, count }) => [id, count]));
}
