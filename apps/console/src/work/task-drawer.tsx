import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { TaskDetail, TaskRecord } from '../api/generated/api.ts';
import { useList, useRead, useSend } from '../api/hooks.ts';
import { useAddress, useLinks } from '../ui/address.ts';
import { Ago, Status, Tags } from '../ui/badges.tsx';
import { Action, Drawer } from '../ui/dialogs.tsx';
import { clockTime, words } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Exact, Facts, Texts } from '../ui/text.tsx';

export const BOARD_MS = 4_000;

const hasEnded = ({ status }: TaskRecord): boolean =>
  status === 'completed' || status === 'cancelled';

export function TaskName({ id, withStatus }: { id: string; withStatus?: boolean }): ReactNode {
  const refreshMs = withStatus ? BOARD_MS : false;
  const task = useRead('GET ~/tasks/{id}', { id }, { refreshMs, until: (it) => hasEnded(it.task) })
    .data?.task;
  return (
    <>
      {task?.subject ?? id} {withStatus && task && <Status state={task.status} />}
    </>
  );
}

export function TaskDrawer({ id }: { id: string }): ReactNode {
  const detail = useRead('GET ~/tasks/{id}', { id }, { refreshMs: BOARD_MS });
  const task = detail.data?.task;
  return (
    <Drawer title={task?.subject ?? 'Task'} aside={task && <Status state={task.status} />}>
      <Loaded from={detail}>{(it) => <Task {...it} />}</Loaded>
    </Drawer>
  );
}

function Task({ task, comments, attachments, history, has_more_history }: TaskDetail): ReactNode {
  const address = useAddress();
  const link = useLinks();
  return (
    <>
      <Facts
        of={{
          Team: task.team,
          Owner: task.owner,
          Priority: task.priority,
          Created: <Ago at={task.created_at} />,
          By: task.created_by,
          Run: task.run_id && <Link to={link('runs', { open: task.run_id })}>{task.run_id}</Link>,
          Files: attachments.length > 0 && <Tags items={attachments} />,
        }}
      />
      <Steering task={task} />
      {task.depends_on.length > 0 && (
        <Section title="Depends on">
          {task.depends_on.map((id) => (
            <Link key={id} className="row" to={address.with({ open: id })}>
              <TaskName withStatus id={id} />
            </Link>
          ))}
        </Section>
      )}
      <Texts
        of={{
          Description: task.description,
          Question: task.question,
          Result: task.result,
          Reason: task.reason,
        }}
      />
      {comments.length > 0 && (
        <Section title="Comments">
          <ol className="timeline">
            {comments.map(({ by, at, type, text }, index) => (
              <li key={index}>
                <strong>{by}</strong> <span className="hint">{`${type}, ${clockTime(at)}`}</span>
                <p className="prose">
                  <Exact text={text} />
                </p>
              </li>
            ))}
          </ol>
        </Section>
      )}
      <Section title={has_more_history ? 'The start of its history' : 'History'}>
        <ol className="timeline">
          {history.map(({ version, event, by, at }) => (
            <li key={version}>
              {words(event)}{' '}
              <span className="hint">{[by, clockTime(at)].filter(Boolean).join(', ')}</span>
            </li>
          ))}
        </ol>
      </Section>
    </>
  );
}

function Steering({ task }: { task: TaskRecord }): ReactNode {
  const { task_id: id, status, result } = task;
  const teams = useList('GET ~/teams', {}, { whole: true }).data;
  const team = teams?.find(({ name }) => name === task.team)?.value;
  const send = useSend();
  const steer =
    (action: string, field = 'text') =>
    (note: string) =>
      send('POST ~/tasks/{id}/{action}', { id, action, body: note ? { [field]: note } : {} });
  if (hasEnded(task)) return null;
  const awaitsVerdict = status === 'in_review' || (status === 'stale' && result !== '');
  return (
    <div className="row">
      {awaitsVerdict && (
        <>
          <Action label="Approve" look="primary" done="Approved." run={steer('approve')} />
          <Action
            label="Send back"
            done="Sent back."
            confirm="Its owner gets it again."
            note="What to change"
            run={steer('reject')}
          />
        </>
      )}
      {['failed', 'stale'].includes(status) && (
        <Action label="Retry" done="Handed out again." run={steer('retry')} />
      )}
      {status !== 'in_review' && team && (
        <Action
          label="Assign"
          done="Assigned."
          confirm="The last owner's run is stopped."
          note="Member"
          choices={team.members?.filter((member) => member !== team.lead) ?? []}
          run={steer('assign', 'assignee')}
        />
      )}
      <Action
        label="Cancel the task"
        look="danger"
        done="Cancelled."
        confirm="Its run is stopped, and tasks that wait for it go on."
        note="Reason"
        run={steer('cancel')}
      />
    </div>
  );
}
