import type { ReactNode } from 'react';
import type { ChangeReport, HistoryEntry } from '../api/generated/api.ts';
import { useIsMaster, useList, useRead, useSend, useTenant } from '../api/hooks.ts';
import { useAddress } from '../ui/address.ts';
import { Ago, Tag } from '../ui/badges.tsx';
import { Changes } from '../ui/changes.tsx';
import { Action, Drawer, useCloseDrawer } from '../ui/dialogs.tsx';
import { SelectFilter } from '../ui/filters.tsx';
import { clockTime } from '../ui/format.ts';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Facts } from '../ui/text.tsx';

const keyOf = ({ revision, tenant }: HistoryEntry): string => `${revision}.${tenant}`;

const COLUMNS: Column<HistoryEntry>[] = [
  { title: 'Revision', look: 'mono', cell: ({ revision }) => revision },
  {
    title: 'Changed',
    look: 'mono muted fill always',
    cell: ({ changes, tenant }) =>
      changes.map(({ path }) => path.replace(`tenants.${tenant}.`, '')).join(', '),
  },
  { title: 'Of', look: 'wide', cell: ({ tenant }) => tenant || 'platform' },
  { title: 'How', look: 'wide', cell: ({ cause }) => <Tag>{cause}</Tag> },
  { title: 'By', look: 'wide', cell: ({ actor }) => actor },
  { title: 'When', look: 'number', cell: ({ at }) => <Ago at={at} /> },
];

export function HistoryPage(): ReactNode {
  const address = useAddress();
  const tenant = useTenant();
  const isMaster = useIsMaster();
  const history = useList(
    'GET /v1/admin/history',
    isMaster && address.get('scope') ? {} : { tenant },
  );
  const [revision = '', scope] = address.get('open').split('.');
  return (
    <Page
      title="History"
      about="Who changed the configuration, and how."
      actions={
        isMaster && (
          <SelectFilter name="scope" label="Scope" any="This tenant" options={['everything']} />
        )
      }
    >
      <Table
        label="History"
        list={history}
        columns={COLUMNS}
        keyOf={keyOf}
        linkOf={(entry) => address.with({ open: keyOf(entry) })}
        empty={<Empty title="Nothing has changed yet" />}
      />
      {revision && <RevisionDrawer revision={revision} tenant={scope ?? tenant} />}
    </Page>
  );
}

function RevisionDrawer(input: { revision: string; tenant: string }): ReactNode {
  const entry = useRead('GET /v1/admin/history/{revision}', input);
  return (
    <Drawer title={`Revision ${input.revision}`}>
      <Loaded from={entry}>{(it) => <Revision entry={it} />}</Loaded>
    </Drawer>
  );
}

function Revision({ entry }: { entry: HistoryEntry }): ReactNode {
  const send = useSend();
  const close = useCloseDrawer();
  const body = { revision: entry.revision, tenant: entry.tenant || undefined };
  const scope = entry.tenant ? `the tenant ${entry.tenant}` : 'the platform and every tenant';
  return (
    <>
      <Facts
        of={{
          Of: entry.tenant || 'The platform',
          By: entry.actor,
          Key: entry.key_id,
          How: entry.cause,
          When: clockTime(entry.at),
        }}
      />
      <div className="row">
        <Action
          label="Return to this revision"
          confirm={`This takes ${scope} back, as a new revision. No key or secret comes back.`}
          preview={{
            read: () => send('POST /v1/admin/rollback', { body: { ...body, dry_run: true } }),
            show: (report) => <Rehearsal {...report} />,
          }}
          run={async (_note, shown) => {
            const bound = { ...body, if_revision: shown?.revision };
            const report = await send('POST /v1/admin/rollback', { body: bound });
            close();
            return report;
          }}
          done={({ saved }) =>
            saved ? `Returned to revision ${entry.revision}.` : 'There was nothing to take back.'
          }
        />
      </div>
      <Changes {...entry} />
    </>
  );
}

function Rehearsal({ warnings, ...report }: ChangeReport): ReactNode {
  return (
    <>
      {warnings.map((warning) => (
        <p key={warning} className="notice warning">
          {warning}
        </p>
      ))}
      <Changes {...report} />
    </>
  );
}
