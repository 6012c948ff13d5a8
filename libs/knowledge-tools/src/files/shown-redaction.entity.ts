import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('knowledge.shown_redactions')
export class ShownRedactionRow {
  @PrimaryColumn('text') session!: string;
  @Column('timestamptz') at!: Date;
}
