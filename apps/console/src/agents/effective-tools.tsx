import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ToolExplanation } from '../api/generated/api.ts';
import { listOf, useMay, useRead } from '../api/hooks.ts';
import { useAddress, useLinks } from '../ui/address.ts';
import { Status } from '../ui/badges.tsx';
import { Drawer } from '../ui/dialogs.tsx';
import { SelectFilter, TextFilter } from '../ui/filters.tsx';
import { Section, Toolbar } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { Steps } from '../ui/steps.tsx';
import { type Column, Table } from '../ui/table.tsx';

const stateOf = ({ available }: ToolExplanation): string => (available ? 'available' : 'missing');

const COLUMNS: Column<ToolExplanation>[] = [
  { title: 'Tool', look: 'mono name', cell: ({ tool }) => tool },
  { title: 'State', cell: (it) => <Status state={stateOf(it)} /> },
  { title: 'Why', look: 'wide muted fill', cell: ({ decisive }) => decisive.detail },
];

export function EffectiveTools({ agent }: { agent: string }): ReactNode {
  const address = useAddress();
  const link = useLinks();
  const mayCall = useMay('POST /v1/tools/call');
  const [provider, group_id, user_id] = ['provider', 'group_id', 'user_id'].map(address.get);
  const input = { agent, provider, group_id, user_id };
  const explanation = useRead('GET ~/agents/{agent}/explain', input, { keepLast: true });
  const all = explanation.data?.items ?? [];
  const open = all.find(({ tool }) => tool === address.get('open'));
  const matches = (it: ToolExplanation): boolean =>
    it.tool.includes(address.get('q')) && ['', stateOf(it)].includes(address.get('state'));
  const available = all.filter((it) => it.available).length;
  return (
    <>
      <Toolbar about={explanation.data && `${available} of ${all.length} tools are available.`}>
        <TextFilter name="q" label="Find a tool" />
        <SelectFilter
          name="state"
          label="State"
          any="Any state"
          options={['available', 'missing']}
        />
        <TextFilter name="provider" label="With provider" />
        <TextFilter name="group_id" label="In group" />
        <TextFilter name="user_id" label="For user" />
      </Toolbar>
      <Table
        label="Effective tools"
        list={listOf(explanation, ({ items }) => items.filter(matches))}
        columns={COLUMNS}
        keyOf={({ tool }) => tool}
        linkOf={({ tool }) => address.with({ open: tool })}
        empty={<Empty title="No tool matches" />}
      />
      {open && (
        <Drawer title={open.tool} aside={<Status state={stateOf(open)} />}>
          <Section title={`Why it is ${stateOf(open)}`}>
            <Steps steps={open.steps.length > 0 ? open.steps : [open.decisive]} />
          </Section>
          <div className="row">
            {mayCall && (
              <Link
                className="button"
                to={link('playground', { agent_id: agent, tool: open.tool })}
              >
                Try it in the playground
              </Link>
            )}
          </div>
        </Drawer>
      )}
    </>
  );
}
