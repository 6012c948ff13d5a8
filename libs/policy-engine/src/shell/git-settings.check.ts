import type { Snapshot } from '#config';
import type { Caller, DecisionStep } from '#contracts';
import { type Call, type Check, step } from '../decision.ts';
import { type Use, usesOf } from '../file-uses.ts';
import { policiesAround } from './cli-access.ts';

const WRITERS = new Set(['write_file', 'edit', 'apply_patch']);

/** The workspace is git's home too, and a file named HEAD makes any folder a repository. */
const GIT_SETTINGS = /(^|\/)(\.git(\/|$)|\.gitconfig$|\.config\/git\/|HEAD$)/i;

export const gitSettingsCheck: Check = ({ args, workspace }, caller, tool, snapshot) =>
  tool.source === 'builtin' && WRITERS.has(tool.name)
    ? judgeGitSettings(usesOf(tool, args), workspace, caller, snapshot)
    : [];

export const trustsGit = (snapshot: Snapshot, { context }: Caller): boolean =>
  policiesAround(snapshot, context.agent_id).some(
    ({ exec_approval }) => exec_approval?.security === 'full' && exec_approval.ask === 'on-miss',
  );

/** Where `git status` runs unasked, it would start any program that these files name. */
export function judgeGitSettings(
  uses: Use[],
  workspace: Call['workspace'],
  caller: Caller,
  snapshot: Snapshot,
): DecisionStep[] {
  const writesSettings = ({ tool, args: { path } }: Use): boolean =>
    WRITERS.has(tool.name) &&
    typeof path === 'string' &&
    GIT_SETTINGS.test(workspace.normalise(path));
  if (!trustsGit(snapshot, caller) || !uses.some(writesSettings)) return [];
  const reason = 'This file can make git run a program, and exec_approval.ask is "on-miss".';
  return [step('exec_approval', 'ask', reason)];
}
