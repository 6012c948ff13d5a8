import { CornerDownRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { RunRecord } from '../api/generated/api.ts';
import { LIVE_MS, useAgentNames, useList, useRead, useSend } from '../api/hooks.ts';
import { useAddress } from '../ui/address.ts';
import { Ago, Status, Tag } from '../ui/badges.tsx';
import { Action, Drawer } from '../ui/dialogs.tsx';
import { SelectFilter, TextFilter } from '../ui/filters.tsx';
import { clockTime, plural, words } from '../ui/format.ts';
import { Page, Toolbar } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Facts, Texts } from '../ui/text.tsx';
import type { News } from '../ui/toasts.tsx';
import { asTree, type PlacedRun } from './run-tree.ts';

const INDENT_PX = 20;
const STATES = ['queued', 'running', 'completed', 'failed', 'cancelled'];
const KINDS = [
  'turn',
  'subagent',
  'delegate',
  'team',
  'result',
  'session_message',
  'cron',
  'heartbeat',
];

const nameOf = (run: RunRecord): string => run.label || run.message || run.session_key;

const COLUMNS: Column<PlacedRun>[] = [
  {
    title: 'Run',
    look: 'fill always',
    cell: (run) => (
      <span className="branch" style={{ paddingLeft: Math.max(run.level - 1, 0) * INDENT_PX }}>
        {run.level > 0 && <CornerDownRight aria-label={`Level ${run.level}:`} />}
        {nameOf(run)}
      </span>
    ),
  },
  { title: 'Kind', look: 'wide', cell: ({ kind }) => <Tag>{words(kind)}</Tag> },
  { title: 'Agent', look: 'wide', cell: ({ agent_id }) => agent_id },
  { title: 'State', cell: ({ state }) => <Status state={state} /> },
  { title: 'Queued', look: 'wide number', cell: ({ queued_at }) => <Ago at={queued_at} /> },
];

export function RunsPage(): ReactNode {
  const address = useAddress();
  const [agent_id, state, kind, session_key] = ['agent_id', 'state', 'kind', 'session_key'].map(
    address.get,
  );
  const runs = useList(
    'GET ~/runs',
    { agent_id, state, kind, session_key },
    { refreshMs: 2 * LIVE_MS, keepLast: true },
  );
  return (
    <Page title="Runs" about="Agents' turns, each under the run that started it.">
      <Toolbar>
        <TextFilter name="agent_id" label="Agent" options={useAgentNames()} />
        <TextFilter name="session_key" label="Session" />
        <SelectFilter name="kind" label="Kind" any="Any kind" options={KINDS} />
        <SelectFilter name="state" label="State" any="Any state" options={STATES} />
      </Toolbar>
      <Table
        label="Runs"
        list={{ ...runs, data: runs.data && asTree(runs.data) }}
        columns={COLUMNS}
        keyOf={({ run_id }) => run_id}
        linkOf={({ run_id }) => address.with({ open: run_id })}
        empty={
          <Empty title="No runs">
            Subagents, delegations, team tasks and schedules start them.
          </Empty>
        }
      />
      {address.get('open') && <RunDrawer id={address.get('open')} />}
    </Page>
  );
}

function RunDrawer({ id }: { id: string }): ReactNode {
  const address = useAddress();
  const send = useSend();
  const run = useRead(
    'GET ~/runs/{id}',
    { id },
    { refreshMs: LIVE_MS, until: ({ ended_at }) => ended_at !== '' },
  );
  async function cancel(): Promise<News> {
    const { run_ids } = await send('POST ~/runs/{id}/cancel', { id });
    if (run_ids.includes(id)) return { tone: 'good', text: 'Cancelled.' };
    const { state, cause, cancelled_by: by } = await send('GET ~/runs/{id}', { id });
    const ending = ['finished', state].includes(cause) ? state : `${state} (${words(cause)})`;
    const others =
      run_ids.length > 0
        ? `Cancelled ${plural(run_ids.length, 'run')} under it.`
        : 'You cancelled nothing.';
    return {
      tone: 'warning',
      text: `The run had already ended: ${ending}${by ? `, by ${by}` : ''}. ${others}`,
    };
  }
  return (
    <Drawer title={run.data?.label || 'Run'} aside={run.data && <Status state={run.data.state} />}>
      <Loaded from={run}>
        {(it) => (
          <>
            <Facts
              of={{
                Kind: words(it.kind),
                Agent: it.agent_id,
                User: it.user_id,
                Session: it.session_key,
                'Started by': it.parent_run_id && (
                  <Link to={address.with({ open: it.parent_run_id })}>{it.parent_run_id}</Link>
                ),
                Attempt: it.attempt,
                Queued: clockTime(it.queued_at),
                Ended: it.ended_at && `${clockTime(it.ended_at)} (${words(it.cause)})`,
                'Cancelled by': it.cancelled_by,
              }}
            />
            {!it.ended_at && (
              <div className="row">
                <Action
                  label="Cancel the run"
                  look="danger"
                  done={(news) => news}
                  confirm="The runs that it started are cancelled too."
                  run={cancel}
                />
              </div>
            )}
            <Texts of={{ Message: it.message, Result: it.result, Error: it.error }} />
          </>
        )}
      </Loaded>
    </Drawer>
  );
}
