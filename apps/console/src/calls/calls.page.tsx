import { Pause, Play, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { Input } from '../api/client.ts';
import type { CallSummary } from '../api/generated/api.ts';
import { LIVE_MS, useAgentNames, useList, useToolNames } from '../api/hooks.ts';
import { useAddress } from '../ui/address.ts';
import { Status } from '../ui/badges.tsx';
import { SelectFilter, TextFilter, TimeFilter } from '../ui/filters.tsx';
import { clockTime, duration } from '../ui/format.ts';
import { Live } from '../ui/live.tsx';
import { Page, Toolbar } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { CallDrawer } from './call-drawer.tsx';

type Filters = Input<'GET ~/calls'>;

const PAGE_SIZE = 50;
const FILTERS = ['agent_id', 'tool', 'outcome', 'state', 'since', 'until'] as const;
const STATES: NonNullable<Filters['state']>[] = [
  'running',
  'awaiting_approval',
  'awaiting_input',
  'finished',
];
// oxfmt-ignore
const OUTCOMES: NonNullable<Filters['outcome']>[] = [
  'ok', 'error', 'failed', 'refused', 'denied', 'rate_limited', 'invalid_arguments', 'unknown_tool',
  'quota_exceeded', 'tool_failed', 'timeout', 'cancelled', 'unavailable', 'outcome_unknown',
  'internal',
];

const COLUMNS: Column<CallSummary>[] = [
  { title: 'Time', look: 'time', cell: (call) => clockTime(call.started_at) },
  { title: 'Tool', look: 'mono half', cell: (call) => call.tool },
  { title: 'Agent', look: 'wide name', cell: (call) => call.agent_id },
  {
    title: 'Outcome',
    look: 'outcome',
    cell: (call) => <Status state={call.outcome || call.state} />,
  },
  { title: 'Call id', look: 'wide mono muted half', cell: (call) => call.call_id },
  {
    title: 'Took',
    look: 'wide number',
    cell: (call) => duration(call.outcome ? call.duration_ms : undefined),
  },
];

export function CallsPage(): ReactNode {
  const address = useAddress();
  const [isPaused, setPaused] = useState(false);
  const filters: Filters = Object.fromEntries(FILTERS.map((name) => [name, address.get(name)]));
  const isFiltered = Object.values(filters).some(Boolean);
  const agents = useAgentNames();
  const agent = agents.find((it) => it === filters.agent_id);
  const isStill = isPaused || address.get('open') !== '';
  const calls = useList(
    'GET ~/calls',
    { ...filters, page_size: PAGE_SIZE },
    {
      refreshMs: !isStill && LIVE_MS,
      keepLast: true,
      restsWhenExtended: true,
    },
  );
  const live = calls.isExtended ? (
    <button type="button" onClick={calls.rewind}>
      <Play /> Back to the newest
    </button>
  ) : (
    <>
      {isStill ? <Status state="paused" label="Paused" /> : <Live list={calls} />}
      <button type="button" onClick={() => setPaused(!isPaused)}>
        {isPaused ? <Play /> : <Pause />} {isPaused ? 'Resume' : 'Pause'}
      </button>
    </>
  );
  return (
    <Page title="Calls" about="Every call and refusal in the journal, newest first." actions={live}>
      <Toolbar>
        <TextFilter name="tool" label="Tool" options={useToolNames(agent)} />
        <TextFilter name="agent_id" label="Agent" options={agents} />
        <SelectFilter name="outcome" label="Outcome" any="Any outcome" options={OUTCOMES} />
        <SelectFilter name="state" label="State" any="Any state" options={STATES} />
        <TimeFilter name="since" label="From" />
        <TimeFilter name="until" label="To" />
        {isFiltered && (
          <Link className="button icon" aria-label="Clear the filters" to="?">
            <X />
          </Link>
        )}
      </Toolbar>
      <Table
        label="Calls"
        list={calls}
        columns={COLUMNS}
        keyOf={(call) => call.record_id}
        linkOf={(call) => address.with({ open: call.record_id })}
        empty={
          isFiltered ? (
            <Empty title="No call matches">Names must match in full.</Empty>
          ) : (
            <Empty title="No calls yet">They appear here as your agents make them.</Empty>
          )
        }
      />
      {address.get('open') && <CallDrawer id={address.get('open')} />}
    </Page>
  );
}
