import type { ChangeReport, ConfigChange } from '#contracts';
import { print, printable, printJson } from './output.ts';

const SIGNS: Record<string, string> = { added: '+', removed: '-', changed: '~' };

export function describeChange({ path, action, before, after }: ConfigChange): string {
  const values = [before, after]
    .filter((value) => value !== undefined)
    .map((value) => JSON.stringify(value));
  return `${SIGNS[action]} ${path}${values.length > 0 ? `: ${values.join(' -> ')}` : ''}`;
}

export function printWarnings(warnings: string[]): void {
  for (const warning of warnings) console.error(`warning: ${printable(warning)}`);
}

export function printReport(report: ChangeReport, { json }: { json?: boolean }): void {
  if (json) return printJson(report);
  const { changes, changes_omitted, kept, revision, saved } = report;
  for (const change of changes) print(describeChange(change));
  if (changes_omitted > 0) print(`… and ${changes_omitted} more`);
  if (kept.length > 0) print(`Not in the file, and kept without --prune:\n  ${kept.join('\n  ')}`);
  printWarnings(report.warnings);
  if (saved) print(`Saved as revision ${revision}.`);
  else if (changes.length > 0) print(`Dry run against revision ${revision}: nothing was saved.`);
  else print(`No changes. The revision is ${revision}.`);
}
