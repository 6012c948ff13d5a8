import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('mcp.holders')
export class HolderRow {
  @PrimaryColumn('text') owner!: string;
  @Column('text') tenant!: string;
  @Column('text') holder!: string;
  /** JSON. */
  @Column('text', { nullable: true }) tools!: string | null;
  @Column('boolean') is_erased!: boolean;
  @Column('timestamptz') seen_at!: Date;
}

@Entity('mcp.visits')
export class VisitRow {
  @PrimaryColumn('text') owner!: string;
  @Column('text') tenant!: string;
  @Column('uuid') life!: string;
  @Column('timestamptz') at!: Date;
}
