import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('supervisor.schedules')
export class ScheduleRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') id!: string;
  @Column('text') kind!: string;
  @Column('text') agent_id!: string;
  @Column('text') owner!: string;
  @Column('boolean') is_live!: boolean;
  @Column('bigint') created_at_ms!: number;
  /** Set while it waits for its time, and `run_id` while it waits for its run. */
  @Column('bigint', { nullable: true }) due_at_ms!: number | null;
  @Column('text', { nullable: true }) run_id!: string | null;
}
