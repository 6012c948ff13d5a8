import { Column, Entity, PrimaryColumn, Unique } from 'typeorm';

import type { JsonObject } from '#contracts';

@Entity('knowledge.documents')
@Unique(['scope_id', 'path'])
export class DocumentRow {
  @PrimaryColumn('bigint') id!: number;
  @Column('uuid', { unique: true }) public_id!: string;
  @Column('bigint') scope_id!: number;
  @Column('text') path!: string;
  @Column('text') kind!: string;
  @Column('text') title!: string;
  @Column('bytea') content!: Buffer;
  @Column('text') digest!: string;
  @Column('json') details!: JsonObject;
  @Column('text', { array: true }) names!: string[];
  @Column('int', { nullable: true }) day!: number | null;
  @Column('timestamptz', { nullable: true }) valid_from!: Date | null;
  @Column('timestamptz', { nullable: true }) valid_until!: Date | null;
  @Column('int') chunk_count!: number;
  @Column('bigint') revision!: number;
  @Column('timestamptz') updated_at!: Date;
}
