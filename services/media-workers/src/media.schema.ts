import type { Schema } from '#event-store';
import { JobRow } from './generation/video/job.entity.ts';

const TABLES_SQL = `
  CREATE TABLE media.jobs (
    record_id text,
    provider text,
    model text,
    job_id text,
    failure text,
    begun_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (record_id, provider, model)
  );
  CREATE INDEX ON media.jobs (begun_at);`;

export const mediaSchema: Schema = {
  name: 'media',
  entities: [JobRow],
  migrations: [{ name: 'MediaTables', at: '2026-12-25T07:20:00Z', sql: TABLES_SQL }],
};
