import type { ReactNode } from 'react';
import type { SecureCliConfig } from '../api/generated/api.ts';
import { useList } from '../api/hooks.ts';
import type { ResourceKind } from '../forms/resource-drawer.tsx';
import { ResourceList } from '../forms/resource-list.tsx';
import { Enabled, Tags } from '../ui/badges.tsx';
import { TabbedPage } from '../ui/page.tsx';
import { BuiltInSettings } from './built-in-settings.tsx';
import { DenyGroups } from './deny-groups.tsx';
import { UserCredentials } from './user-credentials.tsx';

const CUSTOM_TOOL: ResourceKind = {
  noun: 'custom tool',
  route: '~/custom-tools',
  schema: 'CustomToolConfig',
  nameKey: 'name',
  blank: { parameters: { type: 'object', properties: {} } },
};
const CLI: ResourceKind = {
  noun: 'CLI',
  route: '~/secure-cli',
  schema: 'SecureCliConfig',
  nameKey: 'binary_name',
  loses: "its secrets and its users' own credentials",
};

export function ToolsPage(): ReactNode {
  return (
    <TabbedPage
      title="Tools"
      about="How this tenant's tools behave, and the ones that it adds."
      view="tools"
      tabs={[
        { title: 'Built-in', path: '', content: <BuiltInSettings /> },
        { title: 'Deny groups', path: 'deny-groups', content: <DenyGroups /> },
        { title: 'Custom', path: 'custom', content: <CustomTools /> },
        { title: 'Credentialed CLIs', path: 'clis', content: <Clis /> },
      ]}
    />
  );
}

function CustomTools(): ReactNode {
  return (
    <ResourceList
      kind={CUSTOM_TOOL}
      about="A custom tool is a shell command with the model's arguments filled in."
      list={useList('GET ~/custom-tools', {})}
      columns={[
        { title: 'Command', look: 'wide mono muted fill', cell: ({ value }) => value.command },
        { title: 'For', look: 'wide', cell: ({ value }) => value.agent_id ?? 'Every agent' },
        { title: 'State', cell: ({ value }) => <Enabled value={value.enabled} /> },
      ]}
    />
  );
}

function holdersOf({ is_global, grants = [] }: SecureCliConfig): string[] {
  if (is_global) return ['Every agent'];
  return grants.flatMap((it) =>
    typeof it === 'string' ? it : it.enabled === false ? [] : it.agent_id,
  );
}

function Clis(): ReactNode {
  return (
    <ResourceList
      kind={CLI}
      about="A credentialed CLI runs with secrets that the agent never sees."
      list={useList('GET ~/secure-cli', {})}
      details={(name) => <UserCredentials route="~/secure-cli" name={name} />}
      columns={[
        {
          title: 'Variables',
          look: 'wide fill',
          cell: ({ value }) => <Tags items={Object.keys(value.env ?? {})} />,
        },
        {
          title: 'Granted to',
          look: 'wide',
          cell: ({ value }) => <Tags items={holdersOf(value)} none="No agent" />,
        },
        { title: 'State', cell: ({ value }) => <Enabled value={value.enabled} /> },
      ]}
    />
  );
}
