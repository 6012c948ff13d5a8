import type { Sql } from '#event-store';
import type { CallJobs } from './video-chain.ts';
import { JobRow } from './job.entity.ts';

/** Well past the longest call, after which nobody can resume a job. */
const JOB_KEPT = '2 days';
const PRUNED_ROWS_MAX = 100;

const BEGIN_SQL = `
  WITH pruned AS (
    DELETE FROM media.jobs WHERE ctid IN (
      SELECT ctid FROM media.jobs WHERE begun_at < now() - interval '${JOB_KEPT}'
      LIMIT ${PRUNED_ROWS_MAX} FOR UPDATE SKIP LOCKED))
  INSERT INTO media.jobs (record_id, provider, model) VALUES ($1, $2, $3)
  ON CONFLICT DO NOTHING RETURNING true`;

/** The providers' jobs, by the call that made them. Rows hold no prompt and no provider's words. */
export class JobStore {
  constructor(private readonly sql: Sql) {}

  of(recordId: string): CallJobs {
    const jobs = this.sql.repository(JobRow);
    return {
      list: () => jobs.findBy({ recordId }),
      begin: async (provider, model) => {
        const inserted = await this.sql.query(BEGIN_SQL, [recordId, provider, model]);
        if (inserted.length > 0) return undefined;
        return (await jobs.findOneBy({ recordId, provider, model })) ?? undefined;
      },
      update: async ({ provider, model, jobId, failure }) => {
        await jobs.update({ recordId, provider, model }, { jobId, failure });
      },
    };
  }
}
