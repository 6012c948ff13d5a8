import { type ReactNode, useState } from 'react';
import { request } from '../api/client.ts';
import type { UserCredentialInfo } from '../api/generated/api.ts';
import { useList, useMay, useTenant } from '../api/hooks.ts';
import { useDraft } from '../forms/draft.ts';
import { NameField } from '../forms/resource-drawer.tsx';
import { SaveForm } from '../forms/save-form.tsx';
import { SchemaForm } from '../forms/schema-form.tsx';
import { useApiSchema } from '../forms/api-schema.ts';
import { without } from '../forms/schema.ts';
import { Tags } from '../ui/badges.tsx';
import { Action } from '../ui/dialogs.tsx';
import { Loaded, Problem } from '../ui/states.tsx';
import { LoadMore } from '../ui/table.tsx';
import { Dialog } from '../ui/unsaved.tsx';

interface OwnerProps {
  route: '~/secure-cli' | '~/mcp-servers';
  name: string;
}

/** Who has a credential of their own for a CLI or a server. The values are write-only. */
export function UserCredentials({ route, name }: OwnerProps): ReactNode {
  const tenant = useTenant();
  const may = useMay();
  const [isSetting, setSetting] = useState(false);
  const isCli = route === '~/secure-cli';
  const ofCli = useList(
    'GET ~/secure-cli/{name}/credentials',
    { name },
    { enabled: isCli, whole: true },
  );
  const ofServer = useList(
    'GET ~/mcp-servers/{server}/credentials',
    { server: name },
    { enabled: !isCli, whole: true },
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
                confirm={`This removes the credential (${host_scope || names.join(', ')}) that ${user} has for ${name}.`}
                run={() =>
                  // An empty `host_scope` must be sent: without one, all of the user's are meant.
                  request(
                    tenant,
                    `DELETE ${route}/{name}/credentials/{user}?${new URLSearchParams({ host_scope })}`,
                    { name, user, 'if-match': version },
                  )
                }
              />
            </li>
          ))}
        </ul>
        <LoadMore list={list} />
        {may && (
          <button type="button" disabled={!list.data} onClick={() => setSetting(true)}>
            Set a user's credential
          </button>
        )}
        {isSetting && list.data && (
          <CredentialDialog
            route={route}
            name={name}
            stored={list.data}
            onClose={() => setSetting(false)}
          />
        )}
      </div>
    </details>
  );
}

interface CredentialDialogProps extends OwnerProps {
  stored: UserCredentialInfo[];
  onClose: () => void;
}

/** A dialog of its own, since the drawer's Save does not send it. */
function CredentialDialog({ route, name, stored, onClose }: CredentialDialogProps): ReactNode {
  const tenant = useTenant();
  const schema = useApiSchema('UserCredential');
  const [user, setUser] = useState('');
  // The list as it was when the dialog opened, so that nothing newer is replaced unseen.
  const [listed, setListed] = useState(stored);
  const draft = useDraft({ value: {} });
  const { value: body, edit, isChanged } = draft;
  const host = typeof body.host_scope === 'string' ? body.host_scope.toLowerCase() : '';
  const [seen, newest] = [listed, stored].map((all) =>
    all.find(({ user_id, host_scope }) => user_id === user && host_scope.toLowerCase() === host),
  );
  const conflict =
    seen?.version === newest?.version
      ? undefined
      : { theirs: newest && draft.base, clashes: [], resolve: () => setListed(stored) };
  const condition = seen ? { 'if-match': seen.version } : { 'if-none-match': '*' };
  const input = { name, user, body, ...condition };
  const hidden =
    route === '~/secure-cli' ? ['headers'] : ['credential_type', 'token', 'key', 'host_scope'];
  return (
    <Dialog title="A user's credential" isUnsaved={isChanged || user !== ''} onClose={onClose}>
      <SaveForm
        label={seen ? 'Replace the credential' : 'Set the credential'}
        save={() => request(tenant, `PUT ${route}/{name}/credentials/{user}`, input)}
        done={`Saved the credential of ${user}.`}
        onSaved={onClose}
        draft={{ ...draft, conflict, discard: onClose }}
        actions={
          <button type="button" onClick={onClose}>
            Go back
          </button>
        }
      >
        <NameField label="User id" value={user} onChange={setUser} />
        {seen && (
          <p className="notice warning">
            {user} has a credential here ({seen.host_scope || seen.names.join(', ')}), all of which
            this one replaces.
          </p>
        )}
        <Loaded from={schema}>
          {(it) => (
            <SchemaForm
              label="Credential"
              schema={without(it, hidden)}
              value={body}
              onChange={edit}
            />
          )}
        </Loaded>
      </SaveForm>
    </Dialog>
  );
}
