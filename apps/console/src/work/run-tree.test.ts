import { expect, it } from '@jest/globals';
import { asTree } from './run-tree.ts';

it('nests runs under their parents, and keeps one whose parent is not listed', () => {
  const parents = { orphan: 'gone', grandchild: 'first', second: 'root', first: 'root', root: '' };
  const runs = Object.entries(parents).map(([run_id, parent_run_id]) => ({
    run_id,
    parent_run_id,
  }));
  const placed = asTree(runs as any).map(({ run_id, level }) => `${level} ${run_id}`);
  expect(placed).toEqual(['0 orphan', '0 root', '1 first', '2 grandchild', '1 second']);
});
