import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Job } from './video-chain.ts';

@Entity('media.jobs')
export class JobRow implements Job {
  @PrimaryColumn('text', { name: 'record_id' }) recordId!: string;
  @PrimaryColumn('text') provider!: string;
  @PrimaryColumn('text') model!: string;
  @Column('text', { name: 'job_id', nullable: true }) jobId!: string | null;
  @Column('text', { nullable: true }) failure!: string | null;
  @Column('timestamptz', { name: 'begun_at' }) begunAt!: Date;
}
