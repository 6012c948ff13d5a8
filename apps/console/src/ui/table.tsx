import type { KeyboardEvent, MouseEvent, ReactNode } from 'react';
import { Link } from 'react-router';
import type { List } from '../api/hooks.ts';
import { Loaded } from './states.tsx';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** `wide` columns are left out on a narrow screen, and a `fill` one takes the room left over. */
  look?: string;
}

interface TableProps<Row> {
  label: string;
  list: List<Row>;
  columns: Column<Row>[];
  keyOf: (row: Row) => string;
  /** Makes the first cell, and with it the whole row, a link. */
  linkOf?: (row: Row) => string;
  empty: ReactNode;
}

const MOVES: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const move = MOVES[event.key];
  if (!move || event.ctrlKey || event.metaKey) return;
  const table = event.currentTarget.closest('table');
  const links = [...(table?.querySelectorAll<HTMLElement>('.row-link') ?? [])];
  links[links.indexOf(event.currentTarget) + move]?.focus();
  event.preventDefault();
}

function followRow({ target, currentTarget }: MouseEvent<HTMLElement>): void {
  const isControl = target instanceof Element && target.closest('a, button, input, dialog');
  if (isControl || getSelection()?.toString()) return;
  const link = currentTarget.querySelector<HTMLElement>('.row-link');
  link?.focus();
  link?.click();
}

export function Table<Row>(props: TableProps<Row>): ReactNode {
  const { label, list, columns, keyOf, linkOf, empty } = props;
  const cellsOf = (row: Row): ReactNode =>
    columns.map(({ title, cell, look }, index) => (
      <td key={title} className={look}>
        {index === 0 && linkOf ? (
          <Link className="row-link" to={linkOf(row)} onKeyDown={moveFocus}>
            {cell(row)}
          </Link>
        ) : (
          cell(row)
        )}
      </td>
    ));
  const tableOf = (rows: Row[]): ReactNode => (
    <table aria-label={label}>
      <thead>
        <tr>
          {columns.map(({ title, look }) => (
            <th key={title} className={look} scope="col">
              <span>{title}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)} onClick={linkOf && followRow}>
            {cellsOf(row)}
          </tr>
        ))}
      </tbody>
    </table>
  );
  return (
    <Loaded from={list}>
      {(rows) => (
        <div className="table">
          {rows.length > 0 ? tableOf(rows) : empty}
          <LoadMore list={list} />
        </div>
      )}
    </Loaded>
  );
}

export function LoadMore({ list }: { list: List<unknown> }): ReactNode {
  if (!list.loadMore) return null;
  return (
    <button type="button" className="more" onClick={list.loadMore}>
      Load more
    </button>
  );
}
