import type { ReactNode } from 'react';
import { listOf, useRead, useSend } from '../api/hooks.ts';
import { PolicyEditor } from '../policy/policy-editor.tsx';
import { Status } from '../ui/badges.tsx';
import { plural } from '../ui/format.ts';
import { TabbedPage, Toolbar } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Table } from '../ui/table.tsx';
import { CompanySignIn } from './company-sign-in.tsx';

const STATES = ['failed', 'warning', 'ok'];

export function PlatformPage(): ReactNode {
  return (
    <TabbedPage
      title="Platform"
      about="What holds for every tenant."
      view="platform"
      tabs={[
        { title: 'Configuration', path: '', content: <Configuration /> },
        { title: 'Company sign-in', path: 'sign-in', content: <CompanySignIn /> },
        { title: 'Diagnosis', path: 'diagnosis', content: <Diagnosis /> },
      ]}
    />
  );
}

function Configuration(): ReactNode {
  const send = useSend();
  return (
    <Loaded from={useRead('GET /v1/admin/platform', {})}>
      {(stored) => (
        <PolicyEditor
          stored={stored}
          schema="PlatformConfig"
          save={(body, condition) => send('PUT /v1/admin/platform', { body, ...condition })}
        />
      )}
    </Loaded>
  );
}

function Diagnosis(): ReactNode {
  const report = useRead('GET /v1/admin/diagnosis', {});
  const worstFirst = listOf(report, ({ findings }) =>
    findings.toSorted((left, right) => STATES.indexOf(left.state) - STATES.indexOf(right.state)),
  );
  return (
    <>
      <Toolbar about="Every service checks what it stands on.">
        <button type="button" disabled={report.isFetching} onClick={() => void report.refetch()}>
          Check again
        </button>
      </Toolbar>
      <Table
        label="Findings"
        list={worstFirst}
        columns={[
          { title: 'State', cell: ({ state }) => <Status state={state} /> },
          { title: 'Check', look: 'wide', cell: ({ check }) => check },
          {
            title: 'Finding',
            look: 'wrap',
            cell: ({ message, advice }) => (
              <p>
                {message} <span className="muted">{advice}</span>
              </p>
            ),
          },
          {
            title: 'From',
            look: 'wide muted',
            cell: ({ services }) =>
              services.length > 2 ? plural(services.length, 'service') : services.join(', '),
          },
        ]}
        keyOf={({ check, message }) => check + message}
        empty={<Empty title="No service answered" />}
      />
    </>
  );
}
