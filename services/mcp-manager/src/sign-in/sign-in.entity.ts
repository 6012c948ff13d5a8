import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('mcp.sign_ins')
export class SignInRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') server!: string;
  @PrimaryColumn('text') person!: string;
  @Column('uuid') id!: string;
  @Column('text') binding!: string;
  /** A `Grant`. */
  @Column('text') sealed!: string;
  @Column('timestamptz') signed_in_at!: Date;
  /** Until then, one replica is renewing the tokens and the others wait. */
  @Column('timestamptz', { nullable: true }) renewing_until!: Date | null;
}

@Entity('mcp.sign_in_links')
export class LinkRow {
  /** The digest of the link's code. */
  @PrimaryColumn('text') id!: string;
  @Column('text') tenant!: string;
  @Column('text') server!: string;
  @Column('text') person!: string;
  @Column('boolean') is_used!: boolean;
  /** The digest of OAuth's `state`, while the user is at the issuer. */
  @Column('text', { nullable: true, unique: true }) state!: string | null;
  @Column('text') sealed!: string;
  @Column('timestamptz') expires_at!: Date;
}

/** The issuer to which a configured client belongs. */
@Entity('mcp.client_issuers')
export class ClientIssuerRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') binding!: string;
  @Column('text') issuer!: string;
}
