import type { ReactNode } from 'react';
import { Route, Routes } from 'react-router';
import type { RecentSession } from '../api/generated/api.ts';
import { SLOW_MS, useAgentNames, useList } from '../api/hooks.ts';
import { useAddress, useLinks } from '../ui/address.ts';
import { Ago, Status } from '../ui/badges.tsx';
import { TextFilter } from '../ui/filters.tsx';
import { NoSuchPage, Page, Toolbar } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { sessionQuery } from './session-link.ts';
import { TimelinePage } from './timeline.page.tsx';

const COLUMNS: Column<RecentSession>[] = [
  {
    title: 'Session',
    look: 'mono half',
    cell: (it) => it.session_key || <span className="muted">no key</span>,
  },
  { title: 'Agent', look: 'wide name', cell: ({ last_call }) => last_call.agent_id },
  { title: 'User', look: 'name', cell: ({ user_id }) => user_id },
  { title: 'Last call', look: 'wide mono half', cell: ({ last_call }) => last_call.tool },
  {
    title: 'Outcome',
    look: 'wide outcome',
    cell: ({ last_call: { outcome, state } }) => <Status state={outcome || state} />,
  },
  { title: 'When', look: 'number', cell: ({ last_call }) => <Ago at={last_call.started_at} /> },
];

const queryOf = (session: RecentSession): Record<string, string> =>
  sessionQuery({ ...session, agent_id: session.last_call.agent_id });
const keyOf = (session: RecentSession): string => JSON.stringify(queryOf(session));

/** A later page names a session again, with an older call. */
function eachOnce(sessions: RecentSession[]): RecentSession[] {
  const keys = sessions.map(keyOf);
  return sessions.filter((session, index) => keys.indexOf(keyOf(session)) === index);
}

export function SessionsPage(): ReactNode {
  return (
    <Routes>
      <Route index element={<RecentSessions />} />
      <Route path="timeline" element={<TimelinePage />} />
      <Route path="*" element={<NoSuchPage />} />
    </Routes>
  );
}

function RecentSessions(): ReactNode {
  const address = useAddress();
  const link = useLinks();
  const [agent_id, search] = ['agent_id', 'search'].map(address.get);
  const list = useList(
    'GET ~/sessions',
    { agent_id, search },
    { refreshMs: SLOW_MS, keepLast: true },
  );
  const none = agent_id || search ? 'No session matches' : 'No sessions yet';
  return (
    <Page title="Sessions" about="Each conversation's calls and changed files, the latest first.">
      <Toolbar>
        <TextFilter name="search" label="Session or user" />
        <TextFilter name="agent_id" label="Agent" options={useAgentNames()} />
      </Toolbar>
      <Table
        label="Sessions"
        list={{ ...list, data: list.data && eachOnce(list.data) }}
        columns={COLUMNS}
        keyOf={keyOf}
        linkOf={(session) => link('sessions/timeline', queryOf(session))}
        empty={<Empty title={list.loadMore ? 'None among the latest calls' : none} />}
      />
    </Page>
  );
}
