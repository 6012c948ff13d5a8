import type { Snapshot } from '#config';
import { type Caller, RUN_SESSION_PREFIX } from '#contracts';
import { CHECKLIST_FILE } from '#workspace';
import type { RemoteWorkspace } from '../files/workspaces.ts';
import { originsOf, outsideRun } from '../runs/lineage.ts';
import type { Run, RunOrder } from '../runs/run.types.ts';
import type { LiveSchedule, ScheduleBrief } from './schedule.types.ts';
import { isSilent, NO_NEWS, NO_REPLY } from './silence.ts';

export const HEARTBEAT_RETRIES = 2;

const HEARTBEAT_PROMPT = 'This is your periodic check-in. See whether anything needs attention.';
const CRON_RETRIES = 3;
const HOUR_MS = 3_600_000;

/** A run's time counts from when it is queued, and a job that runs once has no later chance. */
const timeoutMsOf = ({ plan }: LiveSchedule): number =>
  plan.timing.kind === 'at' ? 24 * HOUR_MS : HOUR_MS;

export const isQuiet = ({ order, outcome }: Run): boolean =>
  isSilent(outcome?.result ?? '', order.kind === 'heartbeat' ? [NO_NEWS, NO_REPLY] : [NO_REPLY]);

/** Whoever changes a schedule takes it over, and its runs gain no right by that. */
export function rightsOf(
  caller: Caller,
  before?: ScheduleBrief,
): Pick<ScheduleBrief, 'context' | 'origins'> {
  const { context } = caller;
  // Sessions give no rights, and would make every edit look like one more origin.
  const bare = (origin: typeof context): typeof context => ({ ...origin, session_key: '' });
  const earlier = [...(before?.origins ?? []), ...(caller.origins ?? [])].map(bare);
  return {
    context: outsideRun(context),
    origins: originsOf({ context: bare(context), origins: earlier }),
  };
}

const NOT_AS_FILE =
  `${CHECKLIST_FILE} changed while a subagent's command ran, so this is the checklist from before. ` +
  'Only set_checklist, or writing the whole file, puts another in force.';

export async function readChecklist(
  workspace: RemoteWorkspace,
): Promise<{ content: string; note?: string }> {
  const { text, is_as_file } = await workspace.readChecklist();
  return is_as_file ? { content: text } : { content: text, note: NOT_AS_FILE };
}

function sessionKeyOf({ brief, progress }: LiveSchedule): string {
  if (brief.session === 'caller') return brief.context.session_key;
  const shares = brief.session === 'shared' && progress.first_run_id !== '';
  return shares ? RUN_SESSION_PREFIX + progress.first_run_id : '';
}

export async function orderOf(
  schedule: LiveSchedule,
  snapshot: Snapshot,
  workspace: RemoteWorkspace,
): Promise<Omit<RunOrder, 'key'>> {
  const { brief, plan, id } = schedule;
  const order = {
    context: { ...brief.context, session_key: sessionKeyOf(schedule) },
    origins: brief.origins,
    label: brief.name,
    reference: id,
    timeoutMs: timeoutMsOf(schedule),
  };
  if (plan.kind === 'cron') {
    const maxRetries =
      snapshot.config.cron.max_retries ?? snapshot.platform.cron.max_retries ?? CRON_RETRIES;
    return { ...order, kind: 'cron', message: brief.message, maxRetries, retryDelayMs: 2_000 };
  }
  const { content: checklist, note } = await readChecklist(workspace);
  const message = [
    brief.message || HEARTBEAT_PROMPT,
    checklist.trim() && `Your checklist, ${CHECKLIST_FILE}:\n${checklist.trim()}`,
    note,
    `If there is nothing to tell the user, answer ${NO_NEWS} and nothing else.`,
  ]
    .filter(Boolean)
    .join('\n\n');
  return {
    ...order,
    kind: 'heartbeat',
    message,
    maxRetries: brief.maxRetries,
    retryDelayMs: 1_000,
  };
}

export const defaultZoneOf = ({ config, platform }: Snapshot): string =>
  config.cron.default_timezone ?? platform.cron.default_timezone ?? 'UTC';
