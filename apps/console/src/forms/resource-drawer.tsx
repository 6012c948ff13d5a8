import { type ReactNode, useState } from 'react';
import { type JsonObject, request } from '../api/client.ts';
import { useTenant } from '../api/hooks.ts';
import { useAddress } from '../ui/address.ts';
import { Action, Drawer, useCloseDrawer } from '../ui/dialogs.tsx';
import { Loaded } from '../ui/states.tsx';
import { useUnsaved } from '../ui/unsaved.tsx';
import { type Stored, useDraft, useStored } from './draft.ts';
import { SaveForm } from './save-form.tsx';
import { SchemaForm } from './schema-form.tsx';
import { useApiSchema } from './api-schema.ts';
import { without } from './schema.ts';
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
  /** What goes with it when it is removed, if that is more than its secrets. */
  loses?: string;
  /** The group of tools that its grants choose from. */
  toolGroup?: (name: string) => string;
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
  const name = address.get('open');
  if (!name && !address.get('new')) return null;
  return (
    <Drawer title={name || `New ${kind.noun}`}>
      {name ? (
        <StoredResource key={name} kind={kind} name={name} about={about} />
      ) : (
        <ResourceForm kind={kind} name="" stored={{ value: kind.blank ?? {} }} />
      )}
    </Drawer>
  );
}

function StoredResource({ kind, name, about }: ResourceDrawerProps & { name: string }): ReactNode {
  return (
    <Loaded from={useStored(`${kind.route}/{name}`, { name })}>
      {(stored) => (
        <>
          {stored ? (
            about?.(name)
          ) : (
            <p className="notice plain">
              There is no {kind.noun} {name}.
            </p>
          )}
          <ResourceForm kind={kind} name={name} stored={stored ?? { value: kind.blank ?? {} }} />
        </>
      )}
    </Loaded>
  );
}

interface ResourceFormProps {
  kind: ResourceKind;
  /** Empty while it is still to be named. */
  name: string;
  stored: Stored;
}

function ResourceForm({ kind, name: givenName, stored }: ResourceFormProps): ReactNode {
  const { noun, route, nameKey = '', hidden = [], loses } = kind;
  const tenant = useTenant();
  const close = useCloseDrawer();
  const schema = useApiSchema(kind.schema);
  const draft = useDraft(stored);
  const [name, setName] = useState(givenName);
  useUnsaved(name !== givenName);
  const write = (method: string, body?: JsonObject): Promise<unknown> =>
    request(tenant, `${method} ${route}/{name}`, { name, body, ...draft.condition });
  const value = { ...draft.value, ...(nameKey && { [nameKey]: name }) };
  const unused = kind.unused?.(value).filter((key) => !Object.hasOwn(value, key)) ?? [];
  const remove = stored.version && (
    <Action
      label="Remove"
      look="danger"
      confirm={`The ${noun} ${name} will be removed, with ${loses ?? 'any secrets that it holds'}.`}
      done={`Removed ${name}.`}
      run={() => write('DELETE').then(close)}
    />
  );
  return (
    <SaveForm
      label={draft.condition['if-match'] ? 'Save' : 'Create'}
      save={() => write('PUT', value)}
      done={`Saved ${name}.`}
      onSaved={close}
      draft={draft}
      actions={remove}
    >
      {!givenName && <NameField value={name} onChange={setName} />}
      <Loaded from={schema}>
        {(it) => (
          <Suggested group={kind.toolGroup?.(name)}>
            <SchemaForm
              label="Definition"
              schema={without(it, [nameKey, ...hidden, ...unused])}
              value={draft.value}
              onChange={draft.edit}
            />
          </Suggested>
        )}
      </Loaded>
      {name && kind.preview?.(value)}
    </SaveForm>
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
