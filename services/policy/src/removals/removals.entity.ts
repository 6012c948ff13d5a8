import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('policy.removals')
export class RemovalRow {
  @PrimaryColumn('int') revision!: number;
  @Column('text') tenant!: string;
}

@Entity('policy.removal_parts')
export class RemovalPartRow {
  @PrimaryColumn('text') service!: string;
  @PrimaryColumn('int') revision!: number;
  @Column('text', { nullable: true }) replica!: string | null;
  @Column('timestamptz') free_at!: Date;
}

@Entity('policy.removed_agents')
export class RemovedAgentRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') agent_id!: string;
  @Column('int') revision!: number;
}
