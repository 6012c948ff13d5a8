import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { TimelineEntry } from '../api/generated/api.ts';
import { useList } from '../api/hooks.ts';
import { CallDrawer } from '../calls/call-drawer.tsx';
import { agentView, useAddress, useLinks } from '../ui/address.ts';
import { Status } from '../ui/badges.tsx';
import { clockTime, duration, plural } from '../ui/format.ts';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { LoadMore } from '../ui/table.tsx';
import { Exact } from '../ui/text.tsx';
import { FileList } from './changed-files.tsx';
import { nested } from './nesting.ts';
import type { Session } from './session-link.ts';
import { UndoButton } from './undo.tsx';

const REFRESH_MS = 4_000;
/** A script with more is folded at first. */
const OPEN_CALLS_MAX = 10;

export function TimelinePage(): ReactNode {
  const address = useAddress();
  const link = useLinks();
  const session = {
    agent_id: address.get('agent_id'),
    session_key: address.get('session_key'),
    user_id: address.get('user_id'),
  };
  const until = address.get('until');
  const open = address.get('open');
  const calls = useList('GET ~/sessions/calls', { ...session, until }, { refreshMs: REFRESH_MS });
  const about = (
    <>
      A <Link to={link('sessions')}>session</Link> of{' '}
      <Link to={link(agentView(session.agent_id))}>{session.agent_id}</Link>, newest first.
    </>
  );
  return (
    <Page
      title={session.session_key || `${session.user_id || 'No user'}, with no session key`}
      about={about}
    >
      {until && (
        <div className="notice plain">
          <p>
            Calls after {clockTime(until)} are left out.{' '}
            <Link to={address.with({ until: '' })}>Show the newest</Link>
          </p>
        </div>
      )}
      <Loaded from={calls}>
        {(entries) =>
          entries.length > 0 ? (
            <Steps entries={entries} session={session} />
          ) : (
            <Empty title={calls.loadMore ? "None among the agent's latest calls" : 'No calls'}>
              {calls.loadMore
                ? 'Load more to look further back.'
                : 'Calls that were erased are not shown.'}
            </Empty>
          )
        }
      </Loaded>
      <div className="row">
        <LoadMore list={calls} />
      </div>
      {open && <CallDrawer id={open} />}
    </Page>
  );
}

function Steps({ entries, session }: { entries: TimelineEntry[]; session: Session }): ReactNode {
  return (
    <ol className="timeline session" aria-label="Calls">
      {nested(entries).map(({ entry, inner }) => (
        <li key={entry.call.record_id}>
          <Entry entry={entry} inner={inner} session={session} />
          {inner.length > 0 && (
            <details open={inner.length <= OPEN_CALLS_MAX}>
              <summary>Its {plural(inner.length, 'call')}, in order</summary>
              <ol className="timeline">
                {inner.map((each) => (
                  <li key={each.call.record_id}>
                    <Entry entry={each} session={session} />
                  </li>
                ))}
              </ol>
            </details>
          )}
        </li>
      ))}
    </ol>
  );
}

interface EntryProps {
  entry: TimelineEntry;
  inner?: TimelineEntry[];
  session: Session;
}

function Entry({ entry, inner = [], session }: EntryProps): ReactNode {
  const { call, user_id, gist, problem, changes } = entry;
  const address = useAddress();
  const hasChanged = [entry, ...inner].some((each) => each.changes?.count);
  const facts = [user_id, clockTime(call.started_at), call.outcome && duration(call.duration_ms)];
  return (
    <div className="entry">
      <div className="row">
        <Link className="mono" to={address.with({ open: call.record_id })}>
          {call.tool}
        </Link>
        <Status state={call.outcome || call.state} />
        <span className="hint">{facts.filter(Boolean).join(' · ')}</span>
      </div>
      {hasChanged && call.outcome && <UndoButton call={call} session={{ ...session, user_id }} />}
      {gist && !changes?.files.some(({ path }) => path === gist) && (
        <p className="gist mono">
          <Exact text={gist} />
        </p>
      )}
      {problem && (
        <p className="muted">
          <Exact text={problem} />
        </p>
      )}
      {changes && changes.count > 0 && <FileList changes={changes} />}
    </div>
  );
}
