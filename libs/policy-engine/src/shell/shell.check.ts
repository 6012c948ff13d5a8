import { step, type Check } from '../decision.ts';
import { judgeShell, type ShellStep } from './judge-shell.ts';

const PASSED: Record<ShellStep['step'], string> = {
  shell_guard: 'No deny group matches the command.',
  exec_approval: 'exec_approval lets the command run.',
  secure_cli: 'The agent has a grant for this CLI, and nothing denies these arguments.',
};

export const shellCheck: Check = ({ args }, caller, tool, snapshot) =>
  judgeShell({ tool, args, caller, snapshot }).map(({ step: name, verdict, reason }) =>
    step(name, verdict, verdict === 'allow' ? PASSED[name] : reason),
  );
