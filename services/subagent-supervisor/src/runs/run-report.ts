import type { Media } from '#contracts';
import { keptIdOf, originalOf } from '#workspace';
import { originsOf } from './lineage.ts';
import type { Cause, Run, RunOrder } from './run.types.ts';

/** Nobody is left to tell when news itself fails, so it is tried more often than other runs. */
const REPORT_RETRIES = 10;

/** Ends that the parent did not bring about itself. */
const NEWSWORTHY = new Set<Cause | undefined>([
  'finished',
  'error',
  'lease_expired',
  'timeout',
  'cancelled',
  'disabled',
  'revoked',
]);

const EXPLANATIONS: Record<Cause, string> = {
  finished: '',
  unheard: '',
  error: 'Its agent loop reported an error.',
  lease_expired: 'Its worker stopped answering and its lease expired, on every attempt.',
  timeout: 'It timed out before it had finished.',
  cancelled: 'It was cancelled.',
  parent_cancelled: 'It was cancelled with its parent.',
  steered: 'It was replaced by a subagent with new instructions.',
  collected: 'The parent had already been given this result.',
  no_loop: 'No agent loop was connected to run it.',
  disabled: 'Its agent or tenant was disabled.',
  revoked: 'The key that asked for it, or its link, was revoked before it began.',
  erased: "Its user's data was erased.",
};

/** Why a run did not complete. Empty for one that did, or still may. */
export function errorOf({ order, outcome, ending }: Run): string {
  if (order.kind === 'team' && ending?.cause === 'revoked') {
    return `${order.agent_id} is no longer in the team.`;
  }
  return outcome?.error || (ending ? EXPLANATIONS[ending.cause] : '');
}

export function withFiles(text: string, media: Media[]): string {
  if (media.length === 0) return text;
  const lines = media.map(({ path }) =>
    keptIdOf(path)
      ? `- ${originalOf(path)} (read_file has it as it was sent at ${path})`
      : `- ${path}`,
  );
  return [text, '', 'Files, in your workspace:', ...lines].join('\n');
}

export const reportKeyOf = (runId: string): string => `result of ${runId}`;

/** The run that tells an ended run's parent, if it is to be told. */
export function reportOf(run: Run): RunOrder | undefined {
  const { order, brief, outcome } = run;
  if (!order.reports || !brief?.parent) return undefined;
  if (!NEWSWORTHY.has(run.cause) || run.ending?.stopped_by) return undefined;
  const { parent, label } = brief;
  const who = order.kind === 'delegate' ? `Delegation to ${order.agent_id}` : 'Subagent';
  const heading = `[${who} ${JSON.stringify(label)} (${run.id}): ${run.state}]`;
  const text = [heading, errorOf(run), outcome?.result].filter(Boolean).join('\n');
  return {
    key: reportKeyOf(run.id),
    kind: 'result',
    context: parent.context,
    message: withFiles(text, outcome?.media ?? []),
    media: outcome?.media,
    label,
    reference: run.id,
    parent,
    origins: originsOf(parent),
    depth: parent.depth,
    delegators: parent.delegators,
    maxIterations: parent.depth > 0 ? order.max_iterations : undefined,
    maxRetries: REPORT_RETRIES,
  };
}
