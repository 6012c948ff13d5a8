import { LOSE_SANDBOXES, MAYBE_CUT_SHORT, tellsOfLoss } from '../background.ts';
import { isInDoubt, isOk, type Reply } from '../caller.ts';
import type { Evidence } from '../evidence.ts';
import { groupBy } from './tally.ts';

const missesProcess = (reply: Reply) =>
  reply.structured?.processes?.length === 0 || reply.for_llm?.includes('has no process');

/** What became of each background process that was started. */
export function fatesOf({ calls }: Evidence) {
  const kept = calls.filter(({ tenant }) => tenant === 'keeper');
  const workspaces = [...groupBy(kept, ({ request }) => request.context.user_id).values()];
  return workspaces
    .filter(([start]) => isOk(start!.outcome))
    .map(([start, ...later]) => {
      const outcomes = later.map(({ outcome }) => outcome);
      const missedAt = outcomes.findIndex(missesProcess);
      const soFar = outcomes.slice(0, missedAt + 1);
      const { id, scenario, outcome } = start!;
      if (missedAt < 0) return { id, fate: 'stopped' };
      if (soFar.some((it) => tellsOfLoss(it, outcome.structured.process_id)))
        return { id, fate: 'lost and told' };
      if (scenario === MAYBE_CUT_SHORT) return { id, fate: 'in doubt' };
      // The answer that told of it may be the one that went missing, or the process was stopped.
      return {
        id,
        fate: soFar.some(({ error }) => isInDoubt(error?.code)) ? 'in doubt' : 'untold',
      };
    });
}

export function* lossesAreTold(evidence: Evidence) {
  const fates = fatesOf(evidence);
  for (const { id, fate } of fates) {
    if (fate === 'untold') yield `nobody was told that the process of ${id} was lost`;
    if (evidence.sleepers.includes(id)) yield `the process of ${id} lives on`;
  }
  const wereLost = evidence.faults.some((name) => name.startsWith(LOSE_SANDBOXES));
  if (wereLost && !fates.some(({ fate }) => fate === 'lost and told'))
    yield 'sandboxes were lost, and no agent was ever told';
}
