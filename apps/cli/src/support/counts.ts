/** Adds one page's counts to those of the pages before. */
export function addCounts<Name extends string>(
  sum: Record<Name, number>,
  counts: Record<Name, number>,
): void {
  for (const name of Object.keys(sum) as Name[]) sum[name] += counts[name];
}
