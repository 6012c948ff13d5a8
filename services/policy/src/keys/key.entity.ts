import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { KeyRecord } from '#config';

@Entity('policy.keys')
export class KeyRow {
  @PrimaryColumn('text') id!: string;
  @Column('text') tenant!: string;
  @Column('text') name!: string;
  @Column('text', { unique: true }) hash!: string;
  @Column('text') kind!: KeyRecord['kind'];
  @Column('text', { array: true }) agent_ids!: string[];
  @Column('timestamptz') created_at!: Date;
  @Column('text') created_by!: string;
  @Column('timestamptz', { nullable: true }) revoked_at!: Date | null;
  @Column('text') user_id!: string;
  @Column('timestamptz', { nullable: true }) expires_at!: Date | null;
  @Column('timestamptz', { nullable: true }) last_used_at!: Date | null;
}
