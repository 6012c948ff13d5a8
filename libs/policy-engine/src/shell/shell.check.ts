import { builtinTools, type DecisionStep } from '#contracts';
import { flawOfInput, isKeystroke, SHELL_PROCESS_PREFIX } from '#shell-guard';
import { availability } from '../availability.ts';
import { step, type Check } from '../decision.ts';
import { rulesCheck } from '../rules.check.ts';
import { judgeShell, type ShellCall, type ShellStep } from './judge-shell.ts';

const PASSED: Record<ShellStep['step'], string> = {
  shell_guard: 'No deny group matches the command.',
  exec_approval: 'exec_approval lets the command run.',
  secure_cli: 'The agent has a grant for this CLI, and nothing denies these arguments.',
};

const stepsOf = (call: ShellCall): DecisionStep[] =>
  judgeShell(call).map(({ step: name, verdict, reason }) =>
    step(name, verdict, verdict === 'allow' ? PASSED[name] : reason),
  );

/** What is written to a shell is a command, so it meets all that a call of `exec` would. */
const inputCheck: Check = (call, caller, _tool, snapshot) => {
  const { action, process_id: id, input } = call.args;
  const isToShell = action === 'write' && String(id).startsWith(SHELL_PROCESS_PREFIX);
  if (!isToShell || typeof input !== 'string' || isKeystroke(input)) return [];
  const tool = builtinTools().find(({ name }) => name === 'exec');
  const flaw = flawOfInput(input);
  if (flaw || !tool) return [step('shell_guard', 'deny', flaw ?? 'There is no tool exec.')];
  const { removal } = availability(caller, tool, snapshot);
  if (removal) return [{ ...removal, effect: 'deny' }];
  const args = { command: input };
  return [
    ...rulesCheck({ ...call, args }, caller, tool, snapshot),
    ...stepsOf({ tool, args, caller, snapshot, isInput: true }),
  ];
};

export const shellCheck: Check = (call, caller, tool, snapshot) =>
  tool.source === 'builtin' && tool.name === 'process'
    ? inputCheck(call, caller, tool, snapshot)
    : stepsOf({ tool, args: call.args, caller, snapshot });
