import type { ReactNode } from 'react';
import { useRead, useSend } from '../api/hooks.ts';
import { PolicyEditor } from '../policy/policy-editor.tsx';
import { Status } from '../ui/badges.tsx';
import { TabbedPage, Toolbar } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';

export function PlatformPage(): ReactNode {
  return (
    <TabbedPage
      title="Platform"
      about="What holds for every tenant."
      view="platform"
      tabs={[
        { title: 'Configuration', path: '', content: <Configuration /> },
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
          hidden={[]}
          save={(body, version) => send('PUT /v1/admin/platform', { body, 'if-match': version })}
        />
      )}
    </Loaded>
  );
}

function Diagnosis(): ReactNode {
  const report = useRead('GET /v1/admin/diagnosis', {});
  return (
    <div className="stack readable">
      <Toolbar about="Every service checks what it stands on, as for toolplane doctor.">
        <button type="button" disabled={report.isFetching} onClick={() => void report.refetch()}>
          Check again
        </button>
      </Toolbar>
      <Loaded from={report}>
        {({ findings }) => (
          <ol className="timeline">
            {findings.map(({ check, state, message, advice, services }, index) => (
              <li key={index}>
                <div className="row">
                  <strong>{check}</strong> <Status state={state} />
                </div>
                <p>{`${message} ${advice}`}</p>
                {state !== 'ok' && <p className="hint">{services.join(', ')}</p>}
              </li>
            ))}
          </ol>
        )}
      </Loaded>
    </div>
  );
}
