import { Link2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { TaskRecord } from '../api/generated/api.ts';
import { type List, listOf, useList } from '../api/hooks.ts';
import { sizeOf } from '../approvals/waiting.ts';
import type { ResourceKind } from '../forms/resource-drawer.tsx';
import { ResourceList } from '../forms/resource-list.tsx';
import { useAddress } from '../ui/address.ts';
import { Ago, Status, Tags } from '../ui/badges.tsx';
import { SelectFilter, TextFilter } from '../ui/filters.tsx';
import { TabbedPage, Toolbar } from '../ui/page.tsx';
import { Empty, Loaded, Problem } from '../ui/states.tsx';
import { LoadMore } from '../ui/table.tsx';
import { BOARD_MS, TaskDrawer, TaskName } from './task-drawer.tsx';

const TEAM: ResourceKind = { noun: 'team', route: '~/teams', schema: 'TeamConfig' };
const LIVE = { refreshMs: BOARD_MS, keepLast: true };
const ENDED_PAGE_SIZE = 15;
const LANES = {
  Waiting: ['pending', 'blocked'],
  'In progress': ['in_progress'],
  'Needs attention': ['in_review', 'failed', 'stale'],
};

export function BoardPage(): ReactNode {
  return (
    <TabbedPage
      title="Board"
      about="The tasks that leads have handed to their teams."
      view="board"
      tabs={[
        { title: 'Tasks', path: '', content: <Board /> },
        { title: 'Teams', path: 'teams', content: <Teams /> },
      ]}
    />
  );
}

function Board(): ReactNode {
  const address = useAddress();
  const teams = useList('GET ~/teams', {}, { whole: true }).data?.map(({ name }) => name);
  const filter = { team: address.get('team'), query: address.get('q') };
  const active = useList('GET ~/tasks', { ...filter, status: 'active' }, { ...LIVE, whole: true });
  const ended = { ...filter, order: 'updated', page_size: ENDED_PAGE_SIZE };
  const done = useList('GET ~/tasks', { ...ended, status: 'completed' }, LIVE);
  const cancelled = useList('GET ~/tasks', { ...ended, status: 'cancelled' }, LIVE);
  const hasCancelled = Boolean(cancelled.data?.length);
  // The lists are read at different moments, and a task that has ended stays so.
  const endedIds = new Set(
    [done, cancelled].flatMap(({ data = [] }) => data.map(({ task_id }) => task_id)),
  );
  const open = listOf(active, (tasks) => tasks.filter(({ task_id }) => !endedIds.has(task_id)));
  const boardOf = (tasks: TaskRecord[]): ReactNode =>
    tasks.length === 0 && !done.data?.length && !hasCancelled ? (
      <Empty title="No tasks">
        A team's lead makes them with <code>team_tasks</code>.
      </Empty>
    ) : (
      <div className="board">
        {Object.entries(LANES).map(([title, statuses]) => (
          <Lane
            key={title}
            title={title}
            known={tasks}
            list={{ ...active, data: tasks.filter(({ status }) => statuses.includes(status)) }}
          />
        ))}
        <Lane title="Done" known={tasks} list={done} />
        {hasCancelled && <Lane title="Cancelled" known={tasks} list={cancelled} />}
      </div>
    );
  return (
    <>
      <Toolbar>
        <TextFilter name="q" label="Search tasks" />
        <SelectFilter name="team" label="Team" any="Every team" options={teams} show={String} />
      </Toolbar>
      <Problem error={active.error ? null : (done.error ?? cancelled.error)} />
      <Loaded from={open}>{boardOf}</Loaded>
      {address.get('open') && <TaskDrawer id={address.get('open')} />}
    </>
  );
}

function Lane({
  title,
  list,
  known,
}: {
  title: string;
  list: List<TaskRecord>;
  known: TaskRecord[];
}): ReactNode {
  const address = useAddress();
  return (
    <section aria-label={title}>
      <h2>
        {title} <span className="muted">{sizeOf(list)}</span>
      </h2>
      {list.data?.map((task) => (
        <Link key={task.task_id} className="task" to={address.with({ open: task.task_id })}>
          <strong>{task.subject}</strong>
          {task.blocked_by.map((id) => (
            <span key={id} className="dependency hint">
              <Link2 aria-label="Waits for" />
              {known.find(({ task_id }) => task_id === id)?.subject ?? <TaskName id={id} />}
            </span>
          ))}
          {task.status === 'in_progress' && task.percent > 0 && (
            <progress max={100} value={task.percent} aria-label="Progress" />
          )}
          <span className="row hint">
            <Status state={task.status} /> {task.owner}
            <span className="pushed">
              <Ago at={task.updated_at} />
            </span>
          </span>
        </Link>
      ))}
      <LoadMore list={list} />
    </section>
  );
}

function Teams(): ReactNode {
  return (
    <ResourceList
      kind={TEAM}
      about="A team is a lead, its members, a board and a shared folder."
      list={useList('GET ~/teams', {})}
      columns={[
        { title: 'Lead', cell: ({ value }) => value.lead },
        {
          title: 'Members',
          look: 'wide fill',
          cell: ({ value }) => <Tags items={value.members ?? []} />,
        },
      ]}
    />
  );
}
