import { type ReactNode, useState } from 'react';
import type { KeysCreateBody, KeyInfo } from '../api/generated/api.ts';
import { useActor, useList, useSend } from '../api/hooks.ts';
import { useDraft } from '../forms/draft.ts';
import { SaveForm } from '../forms/save-form.tsx';
import { SchemaForm } from '../forms/schema-form.tsx';
import { useApiSchema } from '../forms/api-schema.ts';
import { Suggested } from '../forms/suggested.tsx';
import { useAddress } from '../ui/address.ts';
import { Ago, Status, Tag, Tags } from '../ui/badges.tsx';
import { Action, Drawer } from '../ui/dialogs.tsx';
import { NewButton } from '../ui/filters.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Code } from '../ui/text.tsx';

const COLUMNS: Column<KeyInfo>[] = [
  { title: 'Name', look: 'name', cell: ({ name }) => name },
  { title: 'Kind', cell: ({ kind }) => <Tag>{kind}</Tag> },
  {
    title: 'Agents',
    look: 'wide fill',
    cell: ({ agent_ids }) => <Tags items={agent_ids} none="All" />,
  },
  { title: 'User', look: 'wide', cell: ({ user_id }) => user_id || 'Any' },
  { title: 'Id', look: 'wide mono muted', cell: ({ id }) => id },
  { title: 'Created', look: 'wide', cell: ({ created_at }) => <Ago at={created_at} /> },
  { title: 'Used', look: 'wide', cell: ({ last_used_at: at }) => (at ? <Ago at={at} /> : 'Never') },
  {
    title: 'Expires',
    look: 'wide',
    cell: ({ expires_at: at }) => (at ? <Ago at={at} /> : 'Never'),
  },
  {
    title: 'Action',
    look: 'action',
    cell: (key) => (key.revoked_at ? <Status state="revoked" /> : <Revoke info={key} />),
  },
];

export function KeysPage(): ReactNode {
  return (
    <Page
      title="Keys"
      about="A key is shown once, and stored hashed."
      actions={<NewButton noun="key" />}
    >
      <Table
        label="Keys"
        list={useList('GET ~/keys', {})}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        empty={<Empty title="No keys yet" />}
      />
      {useAddress().get('new') && <NewKey />}
    </Page>
  );
}

function Revoke({ info: { id, name } }: { info: KeyInfo }): ReactNode {
  const send = useSend();
  const own = useActor().key_id === id ? ' You are signed in with it.' : '';
  return (
    <Action
      label="Revoke"
      look="danger"
      done={`Revoked ${name}.`}
      confirm={`The key ${name} stops working within a second, for good.${own}`}
      run={() => send('DELETE ~/keys/{id}', { id })}
    />
  );
}

function NewKey(): ReactNode {
  const [key, setKey] = useState('');
  return (
    <Drawer title="New key">
      {key ? (
        <>
          <p className="notice warning" role="status" data-once>
            Copy it now. It cannot be shown again.
          </p>
          <Code whole value={key} label="the key" />
        </>
      ) : (
        <KeyForm onCreated={setKey} />
      )}
    </Drawer>
  );
}

function KeyForm({ onCreated }: { onCreated: (key: string) => void }): ReactNode {
  const send = useSend();
  const schema = useApiSchema('KeysCreateBody');
  const { value, edit } = useDraft({ value: {} });
  return (
    <SaveForm
      label="Create"
      save={() => send('POST ~/keys', { body: value as KeysCreateBody })}
      onSaved={({ key }) => onCreated(key)}
    >
      <Suggested>
        <Loaded from={schema}>
          {(it) => <SchemaForm label="Key" schema={it} value={value} onChange={edit} />}
        </Loaded>
      </Suggested>
    </SaveForm>
  );
}
