import type { Sql } from '#event-store';
import type { CallJobs, Job } from './video-chain.ts';

/** Well past the longest call, after which nobody can resume a job. */
const JOB_KEPT = '2 days';
const PRUNED_ROWS_MAX = 100;

const SELECT_SQL = `
  SELECT provider, model, job_id AS "jobId", failure FROM media.jobs WHERE record_id = $1`;

const BEGIN_SQL = `
  WITH pruned AS (
    DELETE FROM media.jobs WHERE ctid IN (
      SELECT ctid FROM media.jobs WHERE begun_at < now() - interval '${JOB_KEPT}'
      LIMIT ${PRUNED_ROWS_MAX} FOR UPDATE SKIP LOCKED))
  INSERT INTO media.jobs (record_id, provider, model) VALUES ($1, $2, $3)
  ON CONFLICT DO NOTHING RETURNING true`;

const UPDATE_SQL = `
  UPDATE media.jobs SET job_id = $4, failure = $5
  WHERE record_id = $1 AND provider = $2 AND model = $3`;

/** The providers' jobs, by the call that made them. Rows hold no prompt and no provider's words. */
export class JobStore {
  constructor(private readonly sql: Sql) {}

  of(recordId: string): CallJobs {
    const list = (): Promise<Job[]> => this.sql.query<Job>(SELECT_SQL, [recordId]);
    return {
      list,
      begin: async (provider, model) => {
        const inserted = await this.sql.query(BEGIN_SQL, [recordId, provider, model]);
        if (inserted.length > 0) return undefined;
        return (await list()).find((job) => job.provider === provider && job.model === model);
      },
      update: async ({ provider, model, jobId, failure }) => {
        await this.sql.query(UPDATE_SQL, [recordId, provider, model, jobId, failure]);
      },
    };
  }
}
