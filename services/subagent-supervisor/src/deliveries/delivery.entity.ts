import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('supervisor.deliveries')
export class DeliveryRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') id!: string;
  @Column('bigint') position!: number;
  @Column('text') agent_id!: string;
  @Column('text') channel!: string;
  @Column('text') person!: string;
  @Column('text') turn!: string;
  @Column('text', { array: true }) files!: string[];
  @Column('text') state!: string;
  @Column('boolean') is_open!: boolean;
  @Column('bigint') ready_at_ms!: number;
  @Column('bigint', { nullable: true }) due_at_ms!: number | null;
  @Column('text', { array: true, nullable: true }) copies!: string[] | null;
}
