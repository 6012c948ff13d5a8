import type { ReactNode } from 'react';
import type { McpSignIn, McpSignOut } from '../api/generated/api.ts';
import { SLOW_MS, useList, useMay, useSend } from '../api/hooks.ts';
import { useAddress } from '../ui/address.ts';
import { Ago, Tags } from '../ui/badges.tsx';
import { Action } from '../ui/dialogs.tsx';
import { SelectFilter, TextFilter } from '../ui/filters.tsx';
import { Page, Toolbar } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Exact } from '../ui/text.tsx';
import type { News } from '../ui/toasts.tsx';
import { useMcpTabs } from './tabs.ts';

const COLUMNS: Column<McpSignIn>[] = [
  { title: 'User', look: 'name', cell: ({ user_id }) => <Exact text={user_id} /> },
  { title: 'Server', look: 'mono name', cell: ({ server }) => server },
  { title: 'Issuer', look: 'wide mono muted fill', cell: ({ issuer }) => issuer },
  {
    title: 'Scopes',
    look: 'wide',
    cell: ({ scope }) => <Tags items={scope.match(/\S+/g) ?? []} />,
  },
  { title: 'Since', look: 'wide', cell: ({ signed_in_at }) => <Ago at={signed_in_at} /> },
];
const ACTIONS: Column<McpSignIn> = {
  title: 'Actions',
  look: 'action',
  cell: (it) => <Revoke {...it} />,
};

export function SignInsPage(): ReactNode {
  const address = useAddress();
  const [server, user_id] = ['server', 'user_id'].map(address.get);
  const servers = useList('GET ~/mcp-servers', {}, { whole: true }).data ?? [];
  const mayRevoke = useMay('DELETE ~/mcp/servers/{server}/sign-ins/{user_id}');
  return (
    <Page
      title="MCP servers"
      about="Who has let agents use their own account at a server. Tokens are never shown."
      tabs={useMcpTabs()}
    >
      <Toolbar>
        <TextFilter name="user_id" label="User" />
        <SelectFilter
          name="server"
          label="Server"
          any="Any server"
          options={servers.map(({ name }) => name)}
          show={String}
        />
      </Toolbar>
      <Table
        label="Sign-ins"
        list={useList(
          'GET ~/mcp/sign-ins',
          { server, user_id },
          { refreshMs: SLOW_MS, keepLast: true },
        )}
        columns={mayRevoke ? [...COLUMNS, ACTIONS] : COLUMNS}
        keyOf={(it) => `${it.server} ${it.user_id}`}
        empty={
          server || user_id ? (
            <Empty title="No sign-in matches">Names must match in full.</Empty>
          ) : (
            <Empty title="Nobody is signed in">
              A server whose <code>oauth.grant</code> is <code>authorization_code</code> gives each
              user a link at their first call.
            </Empty>
          )
        }
      />
    </Page>
  );
}

function Revoke({ server, user_id, issuer }: McpSignIn): ReactNode {
  const send = useSend();
  function newsOf({ revoked_at_issuer }: McpSignOut): string | News {
    if (revoked_at_issuer) return `Signed ${user_id} out of ${server}.`;
    const text = `The tokens of ${user_id} for ${server} are deleted here, but ${issuer} did not confirm that it revoked them.`;
    return { text, tone: 'warning' };
  }
  return (
    <Action
      label="Revoke"
      look="danger"
      confirm={`Agents can no longer use the account of ${user_id} at ${server}, until that user signs in again.`}
      run={() => send('DELETE ~/mcp/servers/{server}/sign-ins/{user_id}', { server, user_id })}
      done={newsOf}
    />
  );
}
