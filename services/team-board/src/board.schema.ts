import type { Migration, Schema } from '#event-store';
import { ErrandRow, TaskRow } from './board/task.entity.ts';
import { taskProjection } from './board/task.projection.ts';

const createTasks: Migration = {
  name: 'CreateTasks',
  at: '2026-12-25T07:30:00Z',
  sql: `
    CREATE TABLE board.tasks (
      tenant text NOT NULL,
      id text NOT NULL,
      team text NOT NULL,
      position bigint NOT NULL,
      audience text NOT NULL,
      person text NOT NULL,
      is_erased boolean NOT NULL,
      is_open boolean NOT NULL,
      status text NOT NULL,
      owner text NOT NULL,
      priority int NOT NULL,
      depends_on text[] NOT NULL,
      waiting_for text[] NOT NULL,
      -- The run that works on it. Empty while the supervisor is being asked for one.
      run_id text,
      dispatch int NOT NULL,
      subject_terms text[] NOT NULL,
      terms text[] NOT NULL,
      PRIMARY KEY (tenant, id)
    );
    CREATE UNIQUE INDEX ON board.tasks (tenant, position);
    CREATE INDEX ON board.tasks (tenant, team, audience);
    CREATE INDEX ON board.tasks (tenant, team) WHERE is_open;
    CREATE INDEX ON board.tasks (tenant, person);
    CREATE INDEX ON board.tasks (tenant, run_id) WHERE run_id IS NOT NULL;
    CREATE INDEX ON board.tasks USING gin (terms);

    CREATE TABLE board.errands (
      tenant text NOT NULL,
      task_id text NOT NULL,
      team text NOT NULL,
      kind text NOT NULL,
      agent_id text NOT NULL,
      due_at_ms bigint NOT NULL,
      PRIMARY KEY (tenant, task_id, kind)
    );
    CREATE INDEX ON board.errands (due_at_ms);`,
};

const noteCopies: Migration = {
  name: 'NoteCopies',
  at: '2026-12-31T09:00:00Z',
  sql: `
    -- The kept copies of its attachments. The supervisor deletes a copy that no task names.
    ALTER TABLE board.tasks ADD COLUMN copies text[];
    CREATE INDEX ON board.tasks USING gin (copies);`,
};

/** The trigger fills the rows that are there, and those that the release before writes in a rollout. */
const noteActivity: Migration = {
  name: 'NoteTaskActivity',
  at: '2026-12-31T20:00:00Z',
  sql: `
    ALTER TABLE board.tasks ADD COLUMN active_at_ms bigint;
    CREATE FUNCTION board.note_activity() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      NEW.active_at_ms := coalesce((
        SELECT (data::json->'stamp'->>'at_ms')::numeric FROM board.events
        WHERE stream_id = 'task/' || NEW.tenant || '/' || NEW.id
          AND type NOT IN ('task.lead_told', 'task.run_started', 'task.run_closed')
        ORDER BY version DESC LIMIT 1), 0);
      RETURN NEW;
    END $$;
    CREATE TRIGGER note_activity BEFORE INSERT OR UPDATE ON board.tasks
      FOR EACH ROW WHEN (NEW.active_at_ms IS NULL) EXECUTE FUNCTION board.note_activity();
    UPDATE board.tasks SET active_at_ms = NULL;
    ALTER TABLE board.tasks ALTER active_at_ms SET NOT NULL;
    CREATE INDEX ON board.tasks (tenant, active_at_ms, position);`,
};

export const boardSchema: Schema = {
  name: 'board',
  migrations: [createTasks, noteCopies, noteActivity],
  entities: [TaskRow, ErrandRow],
  events: { streamTypes: ['task'], projections: [taskProjection] },
};
