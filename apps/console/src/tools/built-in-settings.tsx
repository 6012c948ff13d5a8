import type { ReactNode } from 'react';
import { listOf, useRead } from '../api/hooks.ts';
import { useAddress } from '../ui/address.ts';
import { Tag } from '../ui/badges.tsx';
import { TextFilter } from '../ui/filters.tsx';
import { Toolbar } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { Table } from '../ui/table.tsx';
import { SettingsDrawer, Tier } from './settings-drawer.tsx';

/** The tenant's settings, or one agent's. */
export function BuiltInSettings({ agent }: { agent?: string }): ReactNode {
  const address = useAddress();
  const tools = useRead('GET ~/tools', {});
  const settings = useRead('GET ~/effective-settings', { agent_id: agent });
  const rows = listOf(settings, ({ items }) => {
    const builtIn = tools.data?.items.filter(({ source }) => source === 'builtin') ?? [];
    const names = new Set([...items.map(({ tool }) => tool), ...builtIn.map(({ name }) => name)]);
    return [...names].map((name) => ({
      name,
      tool: builtIn.find((it) => it.name === name),
      inForce: items.find(({ tool }) => tool === name),
    }));
  });
  const open = rows.data?.find(({ name }) => name === address.get('open'));
  return (
    <>
      <Toolbar about="Settings come whole from the first tier that has them: agent, tenant, platform, default.">
        <TextFilter name="q" label="Find a tool" />
      </Toolbar>
      <Table
        label="Built-in tools"
        list={{ ...rows, data: rows.data?.filter(({ name }) => name.includes(address.get('q'))) }}
        columns={[
          { title: 'Tool', look: 'mono name', cell: ({ name }) => name },
          { title: 'Description', look: 'wide muted fill', cell: ({ tool }) => tool?.description },
          {
            title: 'Capability',
            look: 'wide',
            cell: ({ tool }) => tool && <Tag>{tool.capability}</Tag>,
          },
          {
            title: 'Settings',
            cell: ({ inForce }) =>
              inForce ? <Tier tier={inForce.tier} /> : <span className="muted">–</span>,
          },
        ]}
        keyOf={({ name }) => name}
        linkOf={({ name }) => address.with({ open: name })}
        empty={<Empty title="No tool matches" />}
      />
      {open && (
        <SettingsDrawer
          key={open.name}
          tool={open.name}
          about={open.tool?.description}
          agent={agent}
          inForce={open.inForce}
        />
      )}
    </>
  );
}
