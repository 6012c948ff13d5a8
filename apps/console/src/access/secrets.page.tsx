import { type ReactNode, useState } from 'react';
import { listOf, useList, useMay, useRead, useSend } from '../api/hooks.ts';
import { MASK } from '../api/values.ts';
import { type Stored, useDraft, useStored } from '../forms/draft.ts';
import { SecretInput } from '../forms/plain-fields.tsx';
import { NameField } from '../forms/resource-drawer.tsx';
import { SaveForm } from '../forms/save-form.tsx';
import { useAddress } from '../ui/address.ts';
import { Status } from '../ui/badges.tsx';
import { Action, Drawer, useCloseDrawer } from '../ui/dialogs.tsx';
import { NewButton } from '../ui/filters.tsx';
import { TabbedPage } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Table } from '../ui/table.tsx';
import { useUnsaved } from '../ui/unsaved.tsx';

const NONE: Stored = { value: {} };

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
      {(open || address.get('new')) && (
        <Drawer title={open || 'New secret'}>
          {open ? <StoredSecret key={open} name={open} /> : <SecretForm name="" stored={NONE} />}
        </Drawer>
      )}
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

function StoredSecret({ name }: { name: string }): ReactNode {
  return (
    <Loaded from={useStored('~/secrets/{name}', { name })}>
      {(it) => <SecretForm name={name} stored={it ? { ...it, value: { value: MASK } } : NONE} />}
    </Loaded>
  );
}

function SecretForm({ name: givenName, stored }: { name: string; stored: Stored }): ReactNode {
  const send = useSend();
  const close = useCloseDrawer();
  const draft = useDraft(stored, { isBlind: true });
  const [name, setName] = useState(givenName);
  useUnsaved(name !== givenName);
  const { value: typed } = draft.value;
  const value = typeof typed === 'string' && typed !== MASK ? typed : '';
  if (!useMay())
    return <p className="muted">Nobody can read its value, and a viewer cannot replace it.</p>;
  const remove = stored.version && (
    <Action
      label="Remove"
      look="danger"
      done={`Removed ${name}.`}
      confirm="A rollback cannot bring a secret back."
      run={() => send('DELETE ~/secrets/{name}', { name, ...draft.condition }).then(close)}
    />
  );
  return (
    <SaveForm
      isShort
      label={stored.version ? 'Replace' : 'Create'}
      save={() => send('PUT ~/secrets/{name}', { name, body: { value }, ...draft.condition })}
      done={`Saved ${name}.`}
      onSaved={close}
      draft={draft}
      actions={remove}
    >
      {!givenName && <NameField value={name} onChange={setName} />}
      <label className="field">
        Value
        <SecretInput
          isRequired
          label="Value"
          value={value}
          onChange={(it) => draft.edit(it ? { value: it } : draft.base)}
        />
      </label>
    </SaveForm>
  );
}
