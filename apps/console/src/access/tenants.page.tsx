import { type ReactNode, useState } from 'react';
import { request } from '../api/client.ts';
import type { TenantSummary } from '../api/generated/api.ts';
import { useList } from '../api/hooks.ts';
import { NameField } from '../forms/resource-drawer.tsx';
import { SaveForm } from '../forms/save-form.tsx';
import { homeOf, useAddress } from '../ui/address.ts';
import { Enabled } from '../ui/badges.tsx';
import { Action, Drawer, useCloseDrawer } from '../ui/dialogs.tsx';
import { NewButton } from '../ui/filters.tsx';
import { Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { useUnsaved } from '../ui/unsaved.tsx';

const COLUMNS: Column<TenantSummary>[] = [
  { title: 'Name', look: 'name', cell: ({ name }) => name },
  { title: 'Description', look: 'wide muted fill', cell: ({ description }) => description },
  { title: 'Agents', look: 'wide number', cell: ({ agent_count }) => agent_count },
  { title: 'State', cell: ({ enabled }) => <Enabled value={enabled} /> },
  { title: 'Actions', look: 'action', cell: (tenant) => <Actions {...tenant} /> },
];

export function TenantsPage(): ReactNode {
  return (
    <Page
      title="Tenants"
      about="Each has its own agents, keys, secrets and journal."
      actions={<NewButton noun="tenant" />}
    >
      <Table
        label="Tenants"
        list={useList('GET /v1/admin/tenants', {})}
        columns={COLUMNS}
        keyOf={({ name }) => name}
        linkOf={({ name }) => homeOf(name)}
        empty={<Empty title="No tenants yet">Add one to begin.</Empty>}
      />
      {useAddress().get('new') && <NewTenant />}
    </Page>
  );
}

function Actions({ name, enabled, revision }: TenantSummary): ReactNode {
  return (
    <div className="row end">
      <Action
        label={enabled ? 'Disable' : 'Enable'}
        done="Saved."
        confirm={
          enabled && `The calls, runs and schedules of ${name} stop until it is enabled again.`
        }
        run={() => request(name, 'PATCH ~', { body: { enabled: !enabled } })}
      />
      <Action
        label="Remove"
        look="danger"
        done={`Removed ${name}.`}
        confirm={`This removes ${name} with its keys, secrets and data, and cannot be undone.`}
        note={`Type ${name} to go on`}
        run={async (typed) => {
          if (typed !== name) throw new Error(`That is not ${name}. Nothing was removed.`);
          return request(name, 'DELETE ~', { if_revision: revision });
        }}
      />
    </div>
  );
}

function NewTenant(): ReactNode {
  const close = useCloseDrawer();
  const [name, setName] = useState('');
  useUnsaved(name !== '');
  const create = (): Promise<unknown> => request(name, 'PUT ~', { body: {}, 'if-none-match': '*' });
  return (
    <Drawer title="New tenant">
      <SaveForm isShort label="Create" save={create} done={`Created ${name}.`} onSaved={close}>
        <NameField value={name} onChange={setName} />
        <p className="hint">1 to 63 letters, digits, hyphens or underscores.</p>
      </SaveForm>
    </Drawer>
  );
}
