import type { Snapshot } from '#config';
import type { Caller, ToolSpec } from '#contracts';
import { availability } from './availability.ts';
import { type Call, type Check, type Decision, step } from './decision.ts';
import { rulesCheck } from './rules.check.ts';
import { serverContentCheck } from './server-content.check.ts';
import { gitSettingsCheck } from './shell/git-settings.check.ts';
import { shellCheck } from './shell/shell.check.ts';

const CHECKS: Check[] = [rulesCheck, shellCheck, gitSettingsCheck, serverContentCheck];
const ALLOWED = step('verdict', 'allow', 'Nothing refuses this call.');

/** The one judge of calls, dry runs and replays. Pure: its inputs alone give its answer. */
export function decide(call: Call, caller: Caller, tool: ToolSpec, snapshot: Snapshot): Decision {
  const { removal, steps } = availability(caller, tool, snapshot);
  if (removal) return { verdict: 'deny', reason: removal.detail, steps };
  for (const check of CHECKS) steps.push(...check(call, caller, tool, snapshot));
  for (const verdict of ['deny', 'ask'] as const) {
    const reasons = steps.filter(({ effect }) => effect === verdict).map(({ detail }) => detail);
    if (reasons.length > 0) return { verdict, reason: [...new Set(reasons)].join(' '), steps };
  }
  return { verdict: 'allow', reason: ALLOWED.detail, steps: [...steps, ALLOWED] };
}
