import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { type JsonObject, request } from '../api/client.ts';
import { useTenant, useWrite } from '../api/hooks.ts';
import { useAddress } from '../ui/address.ts';
import { Action, Drawer, useCloseDrawer } from '../ui/dialogs.tsx';
import { Loaded, Problem } from '../ui/states.tsx';
import { type Stored, useDraft } from './draft.ts';
import { Form, SchemaForm } from './schema-form.tsx';
import { type Schema, useApiSchema, without } from './schema.ts';
import { Suggested } from './suggested.tsx';

/** A named part of a tenant's configuration. */
export interface ResourceKind {
  noun: string;
  /** Such as `~/custom-tools`. */
  route: string;
  /** The name of its schema in the API's description. */
  schema: string;
  /** The key that repeats its name, if one does. */
  nameKey?: string;
  /** What a new one starts from. */
  blank?: JsonObject;
  /** Keys that the form leaves to other views. */
  hidden?: string[];
  /** Keys that do not apply to this value. They are left out of the form while they are not set. */
  unused?: (value: JsonObject) => string[];
  /** Shown under the form, about what has been typed so far. */
  preview?: (value: JsonObject) => ReactNode;
}

interface ResourceDrawerProps {
  kind: ResourceKind;
  /** Shown above the form of one that exists. */
  about?: (name: string) => ReactNode;
}

/** Creates, edits or removes the resource that the address names. */
export function ResourceDrawer({ kind, about }: ResourceDrawerProps): ReactNode {
  const address = useAddress();
  const tenant = useTenant();
  const name = address.get('open');
  const schema = useApiSchema(kind.schema);
  const stored = useQuery({
    queryKey: [tenant, kind.route, name],
    queryFn: () => request<Stored>(tenant, `GET ${kind.route}/{name}`, { name }),
    enabled: name !== '',
    gcTime: 0,
  });
  if (!name && !address.get('new')) return null;
  const formOf = (resource: Stored): ReactNode => (
    <Loaded from={schema}>
      {(it) => <ResourceForm key={name} kind={kind} name={name} schema={it} stored={resource} />}
    </Loaded>
  );
  return (
    <Drawer title={name || `New ${kind.noun}`}>
      {name && stored.data && about?.(name)}
      {name ? <Loaded from={stored}>{formOf}</Loaded> : formOf({ value: kind.blank ?? {} })}
    </Drawer>
  );
}

interface ResourceFormProps {
  kind: ResourceKind;
  name: string;
  schema: Schema;
  stored: Stored;
}

function ResourceForm({ kind, name: storedName, schema, stored }: ResourceFormProps): ReactNode {
  const { noun, route, nameKey = '', hidden = [] } = kind;
  const tenant = useTenant();
  const close = useCloseDrawer();
  const draft = useDraft(stored);
  const [name, setName] = useState(storedName);
  const write = (method: string, body?: JsonObject): Promise<unknown> =>
    request(tenant, `${method} ${route}/{name}`, { name, body, 'if-match': draft.version });
  const value = { ...draft.value, ...(nameKey && { [nameKey]: name }) };
  const unused = kind.unused?.(value).filter((key) => !Object.hasOwn(value, key)) ?? [];
  const save = useWrite(() => write('PUT', value), `Saved ${name}.`);
  const footer = (
    <>
      <Problem error={save.error} />
      <button className="primary" disabled={save.isPending}>
        {storedName ? 'Save' : 'Create'}
      </button>
      {storedName && (
        <Action
          label="Remove"
          look="danger"
          confirm={`The ${noun} ${name} and any secrets that it holds will be removed.`}
          done={`Removed ${name}.`}
          run={() => write('DELETE').then(close)}
        />
      )}
    </>
  );
  return (
    <Form onSubmit={() => save.mutate(undefined, { onSuccess: close })} footer={footer}>
      {!storedName && <NameField value={name} onChange={setName} />}
      <Suggested>
        <SchemaForm
          label="Definition"
          schema={without(schema, [nameKey, ...hidden, ...unused])}
          value={draft.value}
          onChange={draft.edit}
        />
      </Suggested>
      {name && kind.preview?.(value)}
    </Form>
  );
}

interface NameFieldProps {
  label?: string;
  value: string;
  onChange: (value: string) => void;
}

export function NameField({ label = 'Name', value, onChange }: NameFieldProps): ReactNode {
  return (
    <label className="field">
      {label}
      <input
        required
        spellCheck={false}
        autoComplete="off"
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}
