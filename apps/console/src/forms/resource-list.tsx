import type { ReactNode } from 'react';
import type { List } from '../api/hooks.ts';
import { useAddress } from '../ui/address.ts';
import { NewButton } from '../ui/filters.tsx';
import { Toolbar } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { ResourceDrawer, type ResourceKind } from './resource-drawer.tsx';

interface ResourceListProps<Row> {
  kind: ResourceKind;
  /** Without it, the page has the button that adds one. */
  about?: string;
  list: List<Row>;
  /** Those after the name. */
  columns: Column<Row>[];
  details?: (name: string) => ReactNode;
}

export function ResourceList<Row extends { name: string }>(
  props: ResourceListProps<Row>,
): ReactNode {
  const { kind, about, list, columns, details } = props;
  const address = useAddress();
  return (
    <>
      {about && (
        <Toolbar about={about}>
          <NewButton noun={kind.noun} />
        </Toolbar>
      )}
      <Table
        label={`${kind.noun}s`}
        list={list}
        columns={[{ title: 'Name', look: 'mono name', cell: ({ name }) => name }, ...columns]}
        keyOf={({ name }) => name}
        linkOf={({ name }) => address.with({ open: name })}
        empty={<Empty title={`No ${kind.noun}s yet`} />}
      />
      <ResourceDrawer kind={kind} about={details} />
    </>
  );
}
