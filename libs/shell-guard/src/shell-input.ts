import { readCommandLine } from './reader/read-command-line.ts';

const PROBE = 'toolplane-input-probe';
/** They start a shell that no word of the line names. */
const SHELL_STARTERS = new Set(['script', 'tmux', 'screen', 'su', 'newgrp', 'ssh']);
const INTERRUPT_OR_END = ['\u0003', '\u0004'];
// oxlint-disable-next-line no-control-regex
const LINE_EDITING = /[\u0000-\u0008\u000b-\u001f\u007f]/;

/** A shell's id says that it is one, so that input to it can be judged from the call alone. */
export const SHELL_PROCESS_PREFIX = 'sh-';

/** Whether the line would run what it is given as input. Where that is unclear, it would. */
export function runsItsInput(line: string): boolean {
  return readCommandLine(`{\n${line}\n} <<< ${PROBE}`).some(
    ({ program, hazard }) =>
      program === PROBE || SHELL_STARTERS.has(program) || hazard === 'unparsed',
  );
}

/** Ctrl-C or Ctrl-D, and nothing else. */
export const isKeystroke = (input: string): boolean => INTERRUPT_OR_END.includes(input);

/** Why a shell would not run this input as it reads, if it would not. */
export function flawOfInput(input: string): string | undefined {
  if (LINE_EDITING.test(input)) {
    return 'Input to a shell cannot hold control characters, but for Ctrl-C or Ctrl-D alone. End lines with \\n.';
  }
  return /\\\n?$/.test(input)
    ? 'Input to a shell must be whole commands, and this one ends in a backslash.'
    : undefined;
}
