import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ScheduleDetail, ScheduleRecord } from '../api/generated/api.ts';
import { SLOW_MS, useAgentNames, useList, useRead, useSend } from '../api/hooks.ts';
import { useAddress, useLinks } from '../ui/address.ts';
import { Enabled, Status } from '../ui/badges.tsx';
import { Action, Drawer, useCloseDrawer } from '../ui/dialogs.tsx';
import { SelectFilter, TextFilter } from '../ui/filters.tsx';
import { clockTime, zonedTime } from '../ui/format.ts';
import { Page, Section, Toolbar } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Exact, Facts, Texts } from '../ui/text.tsx';

const nextRunOf = ({ next_run_at, time_zone }: ScheduleRecord): string =>
  next_run_at && `${zonedTime(next_run_at, time_zone)} ${time_zone}`;

const COLUMNS: Column<ScheduleRecord>[] = [
  {
    title: 'Name',
    look: 'name',
    cell: ({ name, kind, schedule }) => (
      <>
        {name || kind} <span className="narrow mono hint">{schedule}</span>
      </>
    ),
  },
  { title: 'Agent', look: 'wide', cell: ({ agent_id }) => agent_id },
  { title: 'Schedule', look: 'wide mono muted fill', cell: ({ schedule }) => schedule },
  {
    title: 'Last run',
    look: 'wide',
    cell: ({ last_status }) => (last_status ? <Status state={last_status} /> : '–'),
  },
  { title: 'Next', look: 'wide', cell: (schedule) => nextRunOf(schedule) || '–' },
  { title: 'State', cell: ({ enabled }) => <Enabled value={enabled} /> },
];

export function SchedulesPage(): ReactNode {
  const address = useAddress();
  const kind = (['cron', 'heartbeat'] as const).find((it) => it === address.get('kind'));
  const filter = { agent_id: address.get('agent_id'), kind };
  return (
    <Page title="Schedules" about="The jobs and heartbeats that agents have set for themselves.">
      <Toolbar>
        <TextFilter name="agent_id" label="Agent" options={useAgentNames()} />
        <SelectFilter name="kind" label="Kind" any="Any kind" options={['cron', 'heartbeat']} />
      </Toolbar>
      <Table
        label="Schedules"
        list={useList('GET ~/schedules', filter, { refreshMs: SLOW_MS, keepLast: true })}
        columns={COLUMNS}
        keyOf={({ schedule_id }) => schedule_id}
        linkOf={({ schedule_id }) => address.with({ open: schedule_id })}
        empty={
          <Empty title="No schedules">
            Agents make them with <code>cron</code> and <code>heartbeat</code>.
          </Empty>
        }
      />
      {address.get('open') && <ScheduleDrawer id={address.get('open')} />}
    </Page>
  );
}

function ScheduleDrawer({ id }: { id: string }): ReactNode {
  const detail = useRead('GET ~/schedules/{id}', { id }, { refreshMs: SLOW_MS });
  const schedule = detail.data?.schedule;
  return (
    <Drawer
      title={schedule?.name || 'Schedule'}
      aside={
        schedule &&
        (schedule.removed ? <Status state="removed" /> : <Enabled value={schedule.enabled} />)
      }
    >
      <Loaded from={detail}>{(it) => <Schedule {...it} />}</Loaded>
    </Drawer>
  );
}

function Schedule({ schedule, runs }: ScheduleDetail): ReactNode {
  const link = useLinks();
  const send = useSend();
  const close = useCloseDrawer();
  const steer = (action: string) => () =>
    send('POST ~/schedules/{id}/{action}', { id: schedule.schedule_id, action });
  return (
    <>
      <Facts
        of={{
          Agent: schedule.agent_id,
          User: schedule.user_id,
          Schedule: <code>{schedule.schedule}</code>,
          Next: nextRunOf(schedule),
          'In your time': schedule.next_run_at && zonedTime(schedule.next_run_at),
          'Delivers to': [schedule.channel, schedule.chat_id].join(' ').trim(),
          Runs: schedule.run_count,
        }}
      />
      {!schedule.removed && (
        <div className="row">
          <Action label="Run now" done="Queued a run." run={steer('run')} />
          <Action
            label={schedule.enabled ? 'Disable' : 'Enable'}
            done={({ enabled }) => (enabled ? 'Enabled.' : 'Disabled.')}
            run={steer(schedule.enabled ? 'disable' : 'enable')}
          />
          <Action
            label="Remove"
            look="danger"
            done="Removed."
            confirm="It will not run again."
            run={() => steer('remove')().then(close)}
          />
        </div>
      )}
      <Texts of={{ Message: schedule.message }} />
      <Section title="Recent runs" aside={<span className="hint">In your time</span>}>
        {runs.length === 0 && <p className="muted">It has not run yet.</p>}
        <ol className="timeline">
          {runs.map(({ run_id, status, fired_at, result, error }) => (
            <li key={run_id}>
              <div className="row">
                <Link to={link('runs', { open: run_id })}>{clockTime(fired_at)}</Link>
                <Status state={status} />
              </div>
              <p className="muted prose">
                <Exact text={error || result} />
              </p>
            </li>
          ))}
        </ol>
      </Section>
    </>
  );
}
