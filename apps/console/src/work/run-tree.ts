import type { RunRecord } from '../api/generated/api.ts';

export interface PlacedRun extends RunRecord {
  level: number;
}

/** Puts each run under its parent, oldest child first. One whose parent is not listed is a root. */
export function asTree(newestFirst: RunRecord[]): PlacedRun[] {
  const children = new Map(newestFirst.map(({ run_id }): [string, RunRecord[]] => [run_id, []]));
  const roots: RunRecord[] = [];
  for (const run of newestFirst) {
    const siblings = children.get(run.parent_run_id);
    if (siblings) siblings.unshift(run);
    else roots.push(run);
  }
  const place = (run: RunRecord, level: number): PlacedRun[] => [
    { ...run, level },
    ...(children.get(run.run_id) ?? []).flatMap((child) => place(child, level + 1)),
  ];
  return roots.flatMap((root) => place(root, 0));
}
