import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Origins } from '#config';
import type { JsonObject } from '#contracts';

/** The file that was last applied with `if_changed`. */
interface KeptFile {
  /** Without the tenants that have been removed, of which nothing may stay. */
  file: JsonObject;
  /** One for each tenant's part, by which a removed tenant's is known to be unedited. */
  digests: string[];
}

/** Has exactly one row. */
@Entity('policy.installation')
export class InstallationRow {
  @PrimaryColumn('boolean') single!: boolean;
  @Column('int') revision!: number;
  @Column('text', { nullable: true }) applied_digest!: string | null;
  @Column('json', { nullable: true }) applied_file!: KeptFile | null;
}

@Entity('policy.scopes')
export class ScopeRow {
  @PrimaryColumn('text') scope!: string;
  @Column('int') revision!: number;
  @Column('json') document!: JsonObject;
  @Column('boolean') suspended!: boolean;
}

@Entity('policy.origins')
export class OriginsRow {
  @PrimaryColumn('text') scope!: string;
  @Column('json') origins!: Origins;
}
