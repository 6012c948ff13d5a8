import { type ReactNode, useState } from 'react';
import { listOf, useList, useRead, useSend, useWrite } from '../api/hooks.ts';
import { SecretInput } from '../forms/plain-fields.tsx';
import { NameField } from '../forms/resource-drawer.tsx';
import { Form } from '../forms/schema-form.tsx';
import { useAddress } from '../ui/address.ts';
import { Status } from '../ui/badges.tsx';
import { Action, Drawer, useCloseDrawer } from '../ui/dialogs.tsx';
import { NewButton } from '../ui/filters.tsx';
import { TabbedPage } from '../ui/page.tsx';
import { Empty, Problem } from '../ui/states.tsx';
import { Table } from '../ui/table.tsx';

export function SecretsPage(): ReactNode {
  const address = useAddress();
  const open = address.get('open');
  return (
    <>
      <TabbedPage
        title="Secrets"
        about="Provider keys and tokens. They can be replaced, and never read."
        actions={<NewButton noun="secret" />}
        view="secrets"
        tabs={[
          { title: 'Secrets', path: '', content: <Secrets /> },
          { title: 'Providers', path: 'providers', content: <Providers /> },
        ]}
      />
      {(open || address.get('new')) && <SecretDrawer key={open} stored={open} />}
    </>
  );
}

function Secrets(): ReactNode {
  const address = useAddress();
  return (
    <Table
      label="Secrets"
      list={useList('GET ~/secrets', {})}
      columns={[
        { title: 'Name', look: 'mono fill always', cell: ({ name }) => name },
        { title: 'Value', look: 'muted', cell: () => '••••••••' },
      ]}
      keyOf={({ name }) => name}
      linkOf={({ name }) => address.with({ open: name })}
      empty={
        <Empty title="No secrets yet">The Providers tab names those that tools look for.</Empty>
      }
    />
  );
}

function Providers(): ReactNode {
  return (
    <Table
      label="Providers"
      list={listOf(useRead('GET ~/provider-status', {}), ({ providers }) => providers)}
      columns={[
        { title: 'Tool', look: 'mono name', cell: ({ tool }) => tool },
        { title: 'Provider', cell: ({ provider }) => provider },
        { title: 'State', cell: ({ state }) => <Status state={state} /> },
        { title: 'Detail', look: 'wide muted fill', cell: ({ detail, model }) => detail || model },
      ]}
      keyOf={({ tool, provider, model }) => `${tool} ${provider} ${model}`}
      empty={<Empty title="No providers" />}
    />
  );
}

function SecretDrawer({ stored }: { stored: string }): ReactNode {
  const send = useSend();
  const close = useCloseDrawer();
  const [name, setName] = useState(stored);
  const [value, setValue] = useState('');
  const read = useRead('GET ~/secrets/{name}', { name: stored }, { enabled: stored !== '' });
  const condition = stored ? { 'if-match': read.data?.version } : { 'if-none-match': '*' };
  const save = useWrite(
    () => send('PUT ~/secrets/{name}', { name, body: { value }, ...condition }),
    `Saved ${name}.`,
  );
  const footer = (
    <>
      <Problem error={save.error} />
      <button className="primary" disabled={save.isPending}>
        {stored ? 'Replace' : 'Create'}
      </button>
      {stored && (
        <Action
          label="Remove"
          look="danger"
          done={`Removed ${name}.`}
          confirm="A rollback cannot bring a secret back."
          run={() => send('DELETE ~/secrets/{name}', { name, ...condition }).then(close)}
        />
      )}
    </>
  );
  return (
    <Drawer title={stored || 'New secret'}>
      <Form onSubmit={() => save.mutate(undefined, { onSuccess: close })} footer={footer}>
        {!stored && <NameField value={name} onChange={setName} />}
        <label className="field">
          Value
          <SecretInput label="Value" value={value} onChange={setValue} />
        </label>
      </Form>
    </Drawer>
  );
}
