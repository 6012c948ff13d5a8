import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('gateway.sign_ins')
export class SignInRow {
  /** Of the key that the person was given. */
  @PrimaryColumn('text') hash!: string;
  /** A digest of the issuer and the subject. */
  @Column('text') subject!: string;
  /** As they were at signing in, for removal and erasure. Empty for the master. */
  @Column('text') tenant!: string;
  @Column('text') person!: string;
  /** Sealed. */
  @Column('text') claims!: string;
  @Column('timestamptz') expires_at!: Date;
}
