import {
  decode,
  type SimulatedChange,
  type SimulationCounts,
  simulationCountsShape,
  type SimulationPage,
} from '#contracts';
import { addCounts } from '../support/counts.ts';
import { print, printTable } from '../support/output.ts';

const EXAMPLES_MAX = 3;
const CHANGES_SHOWN_WITH_EXAMPLES_MAX = 20;
const WORDS: Record<string, string> = { allow: 'allowed', ask: 'held', deny: 'denied' };

type Change = SimulatedChange & { tenant: string };

/** The pages of a replay, added up. */
export class SimulationReport {
  readonly counts = decode(simulationCountsShape, {});
  private readonly changes = new Map<string, Change>();
  private readonly warnings = new Set<string>();

  add(tenant: string, page: SimulationPage): void {
    addCounts(this.counts, page.counts);
    for (const warning of page.warnings) this.warnings.add(warning);
    for (const change of page.changes) {
      const key = JSON.stringify([
        tenant,
        change.agent_id,
        change.tool,
        change.before,
        change.after,
      ]);
      const known = this.changes.get(key);
      this.changes.set(key, {
        tenant,
        ...change,
        calls: (known?.calls ?? 0) + change.calls,
        examples: [...(known?.examples ?? []), ...change.examples].slice(0, EXAMPLES_MAX),
      });
    }
  }

  toJSON(): { counts: SimulationCounts; changes: Change[]; warnings: string[] } {
    const changes = [...this.changes.values()].sort((a, b) => b.calls - a.calls);
    return { counts: this.counts, changes, warnings: [...this.warnings] };
  }

  print(): void {
    const { counts, changes, warnings } = this.toJSON();
    for (const warning of warnings) print(`Warning: ${warning}`);
    print(
      `Calls replayed: ${counts.calls}. ${counts.newly_denied} newly denied, ` +
        `${counts.newly_allowed} newly allowed, ${counts.newly_held} newly held, ` +
        `${counts.unchanged} unchanged.`,
    );
    if (counts.redacted + counts.erased + counts.never_judged > 0) {
      print(
        `Not judged: ${counts.redacted} with redacted or cut arguments, ${counts.erased} erased, ` +
          `${counts.never_judged} that never reached policy.`,
      );
    }
    print('');
    printTable(
      ['TENANT', 'AGENT', 'TOOL', 'WAS', 'WOULD BE', 'CALLS'],
      changes.map(({ tenant, agent_id, tool, before, after, calls }) => {
        return [tenant, agent_id, tool, WORDS[before] ?? before, WORDS[after] ?? after, calls];
      }),
      'No verdict would change.',
    );
    for (const change of changes.slice(0, CHANGES_SHOWN_WITH_EXAMPLES_MAX)) printExamples(change);
  }
}

function printExamples({ tenant, agent_id, tool, after, examples }: Change): void {
  print(`\n${tenant}/${agent_id}: ${tool} would be ${WORDS[after]}`);
  for (const { at, call_id, args, reason } of examples) {
    print(`  ${at}  ${call_id}  ${args}\n    ${reason}`);
  }
}
