import {
  type CallOpened,
  decode,
  headOf,
  type SimulatedChange,
  type SimulationCounts,
  simulationCountsShape,
  stringifyJson,
} from '#contracts';
import { timeOfRecord } from '#journal';
import type { Ruling } from './replay-judge.ts';

const EXAMPLES_MAX = 3;
const EXAMPLE_LENGTH_MAX = 300;

const COUNT_OF = { allow: 'newly_allowed', ask: 'newly_held', deny: 'newly_denied' } as const;

const cut = (text: string): string =>
  text.length > EXAMPLE_LENGTH_MAX ? `${headOf(text, EXAMPLE_LENGTH_MAX)}…` : text;

/** What a page of a replay has found. */
export class Tally {
  readonly counts = decode(simulationCountsShape, {});
  readonly changes: Map<string, SimulatedChange> = new Map();

  count(kind: Exclude<keyof SimulationCounts, 'calls'>): void {
    this.counts.calls += 1;
    this.counts[kind] += 1;
  }

  compare(recordId: string, opened: CallOpened, args: unknown, ruling: Ruling): void {
    const { agent_id, tool, call_id, verdict: before } = opened;
    const after = ruling.verdict;
    if (before === after) return this.count('unchanged');
    this.count(COUNT_OF[after]);

    const key = [agent_id, tool, before, after].join('\n');
    const change = this.changes.get(key) ?? {
      agent_id,
      tool,
      before,
      after,
      calls: 0,
      examples: [],
    };
    this.changes.set(key, change);
    change.calls += 1;
    if (change.examples.length === EXAMPLES_MAX) return;
    change.examples.push({
      record_id: recordId,
      call_id,
      at: new Date(timeOfRecord(recordId)).toISOString(),
      args: cut(stringifyJson(args ?? {})),
      reason: cut(ruling.reason),
    });
  }
}
