import { Column, Entity, PrimaryColumn } from 'typeorm';

/** Ids, owners, persons and labels are keyed digests. */
@Entity('supervisor.sessions')
export class SessionRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') id!: string;
  @Column('text') agent_id!: string;
  @Column('text') owner!: string;
  @Column('text') person!: string;
  @Column('text') label!: string;
  /** Sealed, and null once erased. */
  @Column('text', { nullable: true }) details!: string | null;
  @Column('bigint') message_count!: number;
  @Column('bigint') input_tokens!: number;
  @Column('bigint') output_tokens!: number;
  @Column('bigint') compactions!: number;
  @Column('text', { array: true }) append_ids!: string[];
  @Column('timestamptz') updated_at!: Date;
}

@Entity('supervisor.session_messages')
export class MessageRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') session_id!: string;
  @PrimaryColumn('bigint') position!: number;
  @Column('text') person!: string;
  @Column('text') role!: string;
  /** Sealed. */
  @Column('text') content!: string;
}
