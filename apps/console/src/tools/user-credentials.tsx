import { type ReactNode, useState } from 'react';
import { type JsonObject, request } from '../api/client.ts';
import type { UserCredentialInfo } from '../api/generated/api.ts';
import { useList, useTenant, useWrite } from '../api/hooks.ts';
import { NameField } from '../forms/resource-drawer.tsx';
import { Form, SchemaForm } from '../forms/schema-form.tsx';
import { useApiSchema, without } from '../forms/schema.ts';
import { Tags } from '../ui/badges.tsx';
import { Action } from '../ui/dialogs.tsx';
import { Loaded, Problem } from '../ui/states.tsx';
import { LoadMore } from '../ui/table.tsx';

interface OwnerProps {
  route: '~/secure-cli' | '~/mcp-servers';
  name: string;
}

/** Who has a credential of their own for a CLI or a server. The values are write-only. */
export function UserCredentials({ route, name }: OwnerProps): ReactNode {
  const tenant = useTenant();
  const [isAdding, setAdding] = useState(false);
  const isCli = route === '~/secure-cli';
  const ofCli = useList('GET ~/secure-cli/{name}/credentials', { name }, { enabled: isCli });
  const ofServer = useList(
    'GET ~/mcp-servers/{server}/credentials',
    { server: name },
    { enabled: !isCli },
  );
  const list = isCli ? ofCli : ofServer;
  return (
    <details>
      <summary>
        Users' own credentials <span className="hint">{list.data?.length || 'none'}</span>
      </summary>
      <div className="nested">
        <Problem error={list.error} />
        <ul className="lines">
          {list.data?.map(({ user_id: user, host_scope, names, version }) => (
            <li key={`${user} ${host_scope}`}>
              <span>{user}</span>
              <Tags items={host_scope ? [host_scope] : names} />
              <Action
                label="Remove"
                look="danger"
                done="Removed."
                confirm={`This removes ${host_scope ? `the credential for ${host_scope}` : 'all credentials'} that ${user} has for ${name}.`}
                run={() =>
                  request(tenant, `DELETE ${route}/{name}/credentials/{user}`, {
                    name,
                    user,
                    host_scope,
                    'if-match': version,
                  })
                }
              />
            </li>
          ))}
        </ul>
        <LoadMore list={list} />
        {isAdding ? (
          <CredentialForm
            route={route}
            name={name}
            listed={list.data ?? []}
            onDone={() => setAdding(false)}
          />
        ) : (
          <button type="button" onClick={() => setAdding(true)}>
            Set a user's credential
          </button>
        )}
      </div>
    </details>
  );
}

interface CredentialFormProps extends OwnerProps {
  listed: UserCredentialInfo[];
  onDone: () => void;
}

function CredentialForm({ route, name, listed, onDone }: CredentialFormProps): ReactNode {
  const tenant = useTenant();
  const schema = useApiSchema('UserCredential');
  const [user, setUser] = useState('');
  const [body, setBody] = useState<JsonObject>({});
  const seen = listed.find(
    ({ user_id, host_scope }) => user_id === user && host_scope === (body.host_scope ?? ''),
  );
  const condition = seen ? { 'if-match': seen.version } : { 'if-none-match': '*' };
  const save = useWrite(
    () =>
      request(tenant, `PUT ${route}/{name}/credentials/{user}`, { name, user, body, ...condition }),
    `Saved the credential of ${user}.`,
  );
  const hidden =
    route === '~/secure-cli' ? ['headers'] : ['credential_type', 'token', 'key', 'host_scope'];
  const footer = (
    <>
      <Problem error={save.error} />
      <button className="primary">Set the credential</button>
    </>
  );
  return (
    <Form onSubmit={() => save.mutate(undefined, { onSuccess: onDone })} footer={footer}>
      <NameField label="User id" value={user} onChange={setUser} />
      <Loaded from={schema}>
        {(it) => (
          <SchemaForm
            label="Credential"
            schema={without(it, hidden)}
            value={body}
            onChange={setBody}
          />
        )}
      </Loaded>
    </Form>
  );
}
