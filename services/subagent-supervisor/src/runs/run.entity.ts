import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('supervisor.runs')
export class RunRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') id!: string;
  @Column('bigint') position!: number;
  @Column('text') kind!: string;
  @Column('text') agent_id!: string;
  @Column('text') session!: string;
  @Column('text') owner!: string;
  @Column('text') person!: string;
  @Column('text') reference!: string;
  @Column('text') parent_run_id!: string;
  @Column('text') parent_agent_id!: string;
  @Column('text') parent_session!: string;
  @Column('int') depth!: number;
  @Column('text') state!: string;
  @Column('int') attempt!: number;
  @Column('boolean') is_open!: boolean;
  @Column('boolean') archived!: boolean;
  @Column('text', { array: true }) serves!: string[];
  @Column('text') stopped_by!: string;
  @Column('bigint') ready_at_ms!: number;
  @Column('bigint') heard_at_ms!: number;
  @Column('bigint', { nullable: true }) due_at_ms!: number | null;
  @Column('text', { array: true, nullable: true }) copies!: string[] | null;
}

/** Until when some agent loop is known to be claiming. An empty `agent_id` stands for all. */
@Entity('supervisor.loops')
export class LoopRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') agent_id!: string;
  @Column('bigint') until_ms!: number;
}

/** A call that is waiting to collect the results of these runs itself. */
@Entity('supervisor.waits')
export class WaitRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') record_id!: string;
  @Column('text', { array: true }) run_ids!: string[];
  @Column('bigint') started_at_ms!: number;
  @Column('bigint') held_until_ms!: number;
}
