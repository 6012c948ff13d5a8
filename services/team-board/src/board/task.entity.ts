import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('board.tasks')
export class TaskRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') id!: string;
  @Column('text') team!: string;
  @Column('bigint') position!: number;
  @Column('text') audience!: string;
  @Column('text') person!: string;
  @Column('boolean') is_erased!: boolean;
  @Column('boolean') is_open!: boolean;
  @Column('text') status!: string;
  @Column('text') owner!: string;
  @Column('int') priority!: number;
  @Column('text', { array: true }) depends_on!: string[];
  @Column('text', { array: true }) waiting_for!: string[];
  /** The run that works on it. Empty while the supervisor is being asked for one. */
  @Column('text', { nullable: true }) run_id!: string | null;
  @Column('int') dispatch!: number;
  @Column('text', { array: true }) subject_terms!: string[];
  @Column('text', { array: true }) terms!: string[];
  @Column('text', { array: true, nullable: true }) copies!: string[] | null;
  @Column('bigint') active_at_ms!: number;
}

@Entity('board.errands')
export class ErrandRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') task_id!: string;
  @PrimaryColumn('text') kind!: string;
  @Column('text') team!: string;
  @Column('text') agent_id!: string;
  @Column('bigint') due_at_ms!: number;
}
