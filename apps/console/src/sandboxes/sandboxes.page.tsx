import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { LiveSandbox, SandboxProcess, SandboxStop } from '../api/generated/api.ts';
import { listOf, useAgentNames, useRead, useSend } from '../api/hooks.ts';
import { useAddress, useLinks } from '../ui/address.ts';
import { Ago, Status } from '../ui/badges.tsx';
import { Action, Drawer } from '../ui/dialogs.tsx';
import { TextFilter } from '../ui/filters.tsx';
import { count, plural } from '../ui/format.ts';
import { Page, Section, Toolbar } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Code, Facts } from '../ui/text.tsx';
import type { News } from '../ui/toasts.tsx';

const REFRESH_MS = 4_000;

const runningIn = ({ processes }: LiveSandbox): SandboxProcess[] =>
  processes.filter(({ state }) => state === 'running');
const stateOf = (sandbox: LiveSandbox): string =>
  sandbox.running_calls > 0 || runningIn(sandbox).length > 0 ? 'running' : 'idle';

const COLUMNS: Column<LiveSandbox>[] = [
  { title: 'Agent', look: 'name', cell: ({ agent_id }) => agent_id },
  { title: 'User', look: 'name', cell: ({ user_id }) => user_id || '–' },
  { title: 'State', cell: (sandbox) => <Status state={stateOf(sandbox)} /> },
  {
    title: 'In the background',
    look: 'wide mono muted fill',
    cell: (sandbox) =>
      runningIn(sandbox)
        .map(({ command }) => command)
        .join(' · '),
  },
  { title: 'Processes', look: 'number', cell: (sandbox) => runningIn(sandbox).length },
  { title: 'Last used', look: 'wide number', cell: ({ used_at }) => <Ago at={used_at} /> },
];

const newsOf =
  (what: string) =>
  ({ stopped }: SandboxStop): string | News =>
    stopped
      ? `Ended ${what}.`
      : { text: `Nothing was done, since ${what} had ended already.`, tone: 'warning' };

export function SandboxesPage(): ReactNode {
  const address = useAddress();
  const [agent_id, user_id, open] = ['agent_id', 'user_id', 'open'].map(address.get);
  const read = useRead(
    'GET ~/sandboxes',
    { agent_id, user_id },
    { refreshMs: REFRESH_MS, keepLast: true },
  );
  const { items = [], count: total = 0, warnings = [] } = read.data ?? {};
  const chosen = items.find(({ id }) => id === open);
  return (
    <Page
      title="Sandboxes"
      about="A workspace has one while it runs commands. Busy ones come first."
    >
      <Toolbar>
        <TextFilter name="agent_id" label="Agent" options={useAgentNames()} />
        <TextFilter name="user_id" label="User" />
      </Toolbar>
      {warnings.map((warning) => (
        <p key={warning} className="notice warning">
          {warning}
        </p>
      ))}
      <Table
        label="Sandboxes"
        list={listOf(read, (it) => it.items)}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        linkOf={({ id }) => address.with({ open: id })}
        empty={
          agent_id || user_id ? (
            <Empty title="No sandbox matches">Names must match in full.</Empty>
          ) : (
            <Empty title="No live sandboxes">One starts with a workspace's first command.</Empty>
          )
        }
      />
      {total > items.length && (
        <p className="hint">
          These are the first {items.length} of {count(total)}. The filters find the others.
        </p>
      )}
      {open && (
        <Drawer title="Sandbox" aside={chosen && <Status state={stateOf(chosen)} />}>
          <Loaded from={read}>
            {() =>
              chosen ? (
                <Sandbox sandbox={chosen} />
              ) : (
                <Empty
                  title={
                    warnings.length > 0 || total > items.length
                      ? 'This sandbox is not among those listed'
                      : 'This sandbox has ended'
                  }
                >
                  The workspace's files outlive it.
                </Empty>
              )
            }
          </Loaded>
        </Drawer>
      )}
    </Page>
  );
}

function Sandbox({ sandbox }: { sandbox: LiveSandbox }): ReactNode {
  const { id, agent_id, user_id, running_calls, processes } = sandbox;
  const send = useSend();
  const link = useLinks();
  return (
    <>
      <Facts
        of={{
          Agent: agent_id,
          User: user_id,
          Started: <Ago at={sandbox.started_at} />,
          'Last used': <Ago at={sandbox.used_at} />,
          'In use by':
            running_calls > 0 ? (
              <Link to={link('calls', { agent_id, state: 'running' })}>
                {plural(running_calls, 'call')}
              </Link>
            ) : (
              ''
            ),
          Replica: <code className="identifier">{sandbox.replica}</code>,
        }}
      />
      <Section title="Background processes">
        {processes.length === 0 && <p className="muted">None.</p>}
        <ul className="stack tight">
          {processes.toReversed().map((process) => (
            <Process key={process.id} sandboxId={id} process={process} />
          ))}
        </ul>
      </Section>
      <div className="row">
        <Action
          label="End the sandbox"
          look="danger"
          confirm="Whatever runs in it by then is stopped, and its temporary files are removed. The workspace's files stay, and its next command starts a new one."
          run={() => send('POST ~/sandboxes/{id}/stop', { id, body: {} })}
          done={newsOf('the sandbox')}
        />
      </div>
    </>
  );
}

function Process({
  sandboxId,
  process,
}: {
  sandboxId: string;
  process: SandboxProcess;
}): ReactNode {
  const { id, record_id, state, command, pid, exit_code, stop_cause } = process;
  const send = useSend();
  const link = useLinks();
  const shown = <Code value={command} label={`the command of ${id}`} />;
  const ending = stop_cause
    ? `because ${stop_cause}`
    : exit_code !== undefined && `exit code ${exit_code}`;
  return (
    <li className="section card" aria-label={id}>
      <header>
        <span className="row">
          <Link className="mono" to={link('calls', { open: record_id })}>
            {id}
          </Link>
          <Status state={state} />
          <span className="hint">{pid ? `pid ${pid}` : ending}</span>
        </span>
        <span className="row hint">
          <span>
            Started <Ago at={process.started_at} />
          </span>
          {state === 'running' && (
            <Action
              label="Stop"
              look="danger"
              confirm={
                <>
                  <p>This ends {id} and all that it started.</p>
                  {command && shown}
                </>
              }
              run={() =>
                send('POST ~/sandboxes/{id}/stop', { id: sandboxId, body: { process_id: id } })
              }
              done={newsOf(id)}
            />
          )}
        </span>
      </header>
      {command && shown}
    </li>
  );
}
