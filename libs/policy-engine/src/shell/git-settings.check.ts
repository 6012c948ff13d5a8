import { type Check, step } from '../decision.ts';
import { policiesAround } from './cli-access.ts';

const WRITERS = new Set(['write_file', 'edit']);

/** The workspace is git's home too, and a file named HEAD makes any folder a repository. */
const GIT_SETTINGS = /(^|\/)(\.git(\/|$)|\.gitconfig$|\.config\/git\/|HEAD$)/i;

/** Where `git status` runs unasked, it would start any program that these files name. */
export const gitSettingsCheck: Check = ({ args, workspace }, { context }, tool, snapshot) => {
  if (!WRITERS.has(tool.name) || typeof args.path !== 'string') return [];
  const trustsGit = policiesAround(snapshot, context.agent_id).some(
    ({ exec_approval }) => exec_approval?.security === 'full' && exec_approval.ask === 'on-miss',
  );
  if (!trustsGit || !GIT_SETTINGS.test(workspace.normalise(args.path))) return [];
  const reason = 'This file can make git run a program, and exec_approval.ask is "on-miss".';
  return [step('exec_approval', 'ask', reason)];
};
