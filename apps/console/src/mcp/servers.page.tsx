import type { ReactNode } from 'react';
import type { McpServerConfig } from '../api/generated/api.ts';
import { listOf, SLOW_MS, useList, useRead, useSend } from '../api/hooks.ts';
import type { ResourceKind } from '../forms/resource-drawer.tsx';
import { ResourceList } from '../forms/resource-list.tsx';
import { UserCredentials } from '../tools/user-credentials.tsx';
import { Ago, Status, Tag, Tags } from '../ui/badges.tsx';
import { Action } from '../ui/dialogs.tsx';
import { NewButton } from '../ui/filters.tsx';
import { Page } from '../ui/page.tsx';
import { Problem } from '../ui/states.tsx';
import { Exact, Facts } from '../ui/text.tsx';
import { ChangedTools } from './changed-tools.tsx';
import { useMcpTabs } from './tabs.ts';

const SERVER: ResourceKind = {
  noun: 'MCP server',
  route: '~/mcp-servers',
  schema: 'McpServerConfig',
  blank: { transport: 'streamable-http' },
  loses: "its secrets and its users' own credentials",
  toolGroup: (name) => `mcp:${name}`,
  unused: ({ transport }) => [
    ...(transport === 'stdio'
      ? ['url', 'headers', 'oauth', 'caller_token']
      : ['command', 'args', 'env']),
    ...(transport === 'openapi' ? [] : ['spec', 'spec_url']),
  ],
};

/** An agent's own grant goes before the one for every agent, so a switched-off one shuts it out. */
function holdersOf({ agent_grants = {}, user_grants = {} }: McpServerConfig): string[] {
  const named = (grants: typeof agent_grants, isOn: boolean): string[] =>
    Object.keys(grants).filter((id) => (grants[id]?.enabled ?? true) === isOn);
  const shutOut = named(agent_grants, false).join(', ');
  const everyAgent = shutOut ? `Every agent but ${shutOut}` : 'Every agent';
  return [
    ...named(agent_grants, true).map((id) => (id === '*' ? everyAgent : id)),
    ...named(user_grants, true).map((id) => `user ${id}`),
  ];
}

export function ServersPage(): ReactNode {
  const stored = useList('GET ~/mcp-servers', {});
  const health = useRead('GET ~/mcp/servers', {}, { refreshMs: SLOW_MS });
  const rows = listOf(stored, (servers) =>
    servers.map((server) => ({
      ...server,
      now: health.data?.items.find(({ name }) => name === server.name),
    })),
  );
  return (
    <Page
      title="MCP servers"
      about="A server's tools reach only the agents and users that it is granted to."
      tabs={useMcpTabs()}
      actions={<NewButton noun={SERVER.noun} />}
    >
      <Problem error={health.error} retry={health.refetch} />
      {health.data?.warnings.map((warning) => (
        <p key={warning} className="notice warning">
          {warning}
        </p>
      ))}
      <ResourceList
        kind={SERVER}
        list={{ ...stored, ...rows }}
        details={(name) => <Server server={name} />}
        columns={[
          {
            title: 'State',
            cell: ({ now }) => (
              <span className="row">
                <Status state={now?.state ?? 'unknown'} />
                {now && now.held.length > 0 && <Tag tone="warning">{now.held.length} changed</Tag>}
              </span>
            ),
          },
          {
            title: 'Address',
            look: 'wide mono muted fill',
            cell: ({ value }) => value.url ?? [value.command, ...(value.args ?? [])].join(' '),
          },
          {
            title: 'Granted to',
            look: 'wide',
            cell: ({ value }) => <Tags none="No one" items={holdersOf(value)} />,
          },
          { title: 'Tools', look: 'wide number', cell: ({ now }) => now?.tool_count },
        ]}
      />
    </Page>
  );
}

function Server({ server }: { server: string }): ReactNode {
  const send = useSend();
  const now = useRead('GET ~/mcp/servers', {}).data?.items.find(({ name }) => name === server);
  return (
    <>
      {now && (
        <Facts
          of={{
            State: <Status state={now.state} />,
            Since: now.since && <Ago at={now.since} />,
            Because: now.reason && <Exact text={now.reason} />,
            Protocol: now.protocol_version,
            Tools: now.tool_count,
            Skipped: now.skipped.map(({ tool, reason }) => `${tool}: ${reason}`).join('; '),
          }}
        />
      )}
      <div className="row">
        <Action
          label="List its tools again"
          done={`Asked ${server}.`}
          run={() => send('POST ~/mcp/servers/{server}/refresh', { server, body: {} })}
        />
      </div>
      <ChangedTools server={server} />
      <UserCredentials route="~/mcp-servers" name={server} />
    </>
  );
}
