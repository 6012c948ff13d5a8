import type { ReactNode } from 'react';
import { Route, Routes } from 'react-router';
import type { AgentResource } from '../api/generated/api.ts';
import { useList } from '../api/hooks.ts';
import { ResourceDrawer, type ResourceKind } from '../forms/resource-drawer.tsx';
import { agentView, useLinks } from '../ui/address.ts';
import { Enabled, Tag } from '../ui/badges.tsx';
import { NewButton } from '../ui/filters.tsx';
import { Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { AgentPage } from './agent.page.tsx';

const AGENT: ResourceKind = {
  noun: 'agent',
  route: '~/agents',
  schema: 'AgentConfig',
  hidden: ['settings'],
};

const COLUMNS: Column<AgentResource>[] = [
  { title: 'Name', look: 'name', cell: ({ name }) => name },
  { title: 'Description', look: 'wide muted fill', cell: ({ value }) => value.description },
  { title: 'Profile', cell: ({ value }) => <Tag>{value.tools?.profile ?? 'inherited'}</Tag> },
  { title: 'State', cell: ({ value }) => <Enabled value={value.enabled} /> },
];

export function AgentsPage(): ReactNode {
  return (
    <Routes>
      <Route index element={<Agents />} />
      <Route path=":agent/*" element={<AgentPage />} />
    </Routes>
  );
}

function Agents(): ReactNode {
  const link = useLinks();
  return (
    <Page
      title="Agents"
      about="Who may call tools, and which ones."
      actions={<NewButton noun="agent" />}
    >
      <Table
        label="Agents"
        list={useList('GET ~/agents', {})}
        columns={COLUMNS}
        keyOf={({ name }) => name}
        linkOf={({ name }) => link(agentView(name))}
        empty={<Empty title="No agents yet">Every call names an agent, so add one first.</Empty>}
      />
      <ResourceDrawer kind={AGENT} />
    </Page>
  );
}
