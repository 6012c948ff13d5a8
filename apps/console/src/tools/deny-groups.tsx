import type { ReactNode } from 'react';
import type { DenyGroupState } from '../api/generated/api.ts';
import { listOf, useMay, useRead, useSend, useWrite } from '../api/hooks.ts';
import { Toolbar } from '../ui/page.tsx';
import { Problem } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Tier } from './settings-drawer.tsx';

const STOPS: Record<string, string> = {
  destructive_ops: 'Recursive deletes, writes to disks, shutdown, fork bombs',
  data_exfiltration: 'Sending data out, and running what was downloaded',
  reverse_shell: 'Raw sockets and remote shells',
  code_injection: 'Running text that is unknown or decoded',
  privilege_escalation: 'sudo, setuid modes, account tools',
  dangerous_paths: 'Writes under system folders',
  env_injection: 'Variables that load code or carry credentials',
  container_escape: 'Mounts, namespaces, kernel settings, engine sockets',
  crypto_mining: 'Known miners and mining pools',
  filter_bypass: 'Commands that cannot be parsed, or whose program is unknown',
  network_recon: 'Scanners, sniffers, tunnels',
  package_install: 'Installing packages, until a person approves',
  persistence: 'Crontabs, units, start-up files',
  process_control: "Killing processes other than the command's own",
  env_dump: 'Printing the whole environment',
};

/** The tenant's switches, or one agent's. */
export function DenyGroups({ agent }: { agent?: string }): ReactNode {
  const send = useSend();
  const mayChange = useMay();
  const groups = useRead('GET ~/deny-groups', { agent_id: agent });
  const set = useWrite(
    (shell_deny_groups: Record<string, boolean | null>): Promise<unknown> =>
      agent
        ? send('PATCH ~/agents/{agent}', { agent, body: { shell_deny_groups } })
        : send('PATCH ~', { body: { tools: { shell_deny_groups } } }),
    'Saved.',
  );
  const columns: Column<DenyGroupState>[] = [
    {
      title: 'Denied',
      cell: ({ group, denied }) => (
        <input
          type="checkbox"
          role="switch"
          aria-label={group}
          checked={denied}
          disabled={!mayChange}
          onChange={() => set.mutate({ [group]: !denied })}
        />
      ),
    },
    { title: 'Group', look: 'mono name', cell: ({ group }) => group },
    { title: 'Stops', look: 'wide muted fill', cell: ({ group }) => STOPS[group] },
    {
      title: 'Set by',
      look: 'outcome',
      cell: ({ group, tier }) => (
        <span className="row">
          <Tier tier={tier} />
          {mayChange && tier === (agent ? 'agent' : 'tenant') && (
            <button
              type="button"
              className="quiet"
              aria-label={`Reset ${group}`}
              onClick={() => set.mutate({ [group]: null })}
            >
              Reset
            </button>
          )}
        </span>
      ),
    },
  ];
  return (
    <>
      <Toolbar about="The shell guard refuses the commands of every group that is switched on." />
      <Problem error={set.error} />
      <Table
        label="Deny groups"
        list={listOf(groups, ({ items }) => items)}
        columns={columns}
        keyOf={({ group }) => group}
        empty={null}
      />
    </>
  );
}
