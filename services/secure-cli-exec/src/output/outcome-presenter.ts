import type { SandboxConfig } from '#config';
import type { Failure } from '#contracts';
import type { CapturedOutput, CommandOutcome } from '#sandbox';
import type { Excerpt } from '#scrubber';
import { inParts, type ToolOutput } from '#tool-kit';
import type { HostLog } from '../running/host-log.ts';
import { excerptOf } from './excerpt.ts';
import { hintFor } from './sandbox-hints.ts';
import { plainText } from './stream-window.ts';

const SHOWN_CHARACTERS_MAX = 30_000;
/** For the label of standard error, the notices of cuts and the closing note. */
const RESERVED_CHARACTERS = 1_000;
const LEFT_CHILDREN =
  'Processes that the command left running were ended. To keep one, call exec with background: true.';

interface Conditions {
  config: SandboxConfig;
  timeoutMs: number;
  hosts: Pick<HostLog, 'contacts'>;
  cli?: string;
}

/** What the call asked for. */
export interface Asked {
  command?: string;
  terminal?: boolean;
  /** What to do about a timeout. */
  timeoutAdvice?: string;
}

export const roomIn = (config: SandboxConfig): number =>
  Math.min(config.max_output_bytes, SHOWN_CHARACTERS_MAX - RESERVED_CHARACTERS);

export function failureOf(
  { ending, exitCode, revocation }: CommandOutcome,
  { config, timeoutMs }: Conditions,
  timeoutAdvice = 'Do less in one call.',
): Failure | undefined {
  const failed = (message: string): Failure => ({ code: 'tool_failed', message });
  if (revocation) return revocation;
  switch (ending) {
    case 'timeout':
      return {
        code: 'timeout',
        message: `The command timed out after ${timeoutMs / 1000} s and was ended. ${timeoutAdvice}`,
      };
    case 'cancelled':
      return { code: 'cancelled', message: 'The command was cancelled and ended.' };
    case 'memory':
      return failed(
        `The command was ended for using over ${config.memory_mb} MB of memory (sandbox.memory_mb).`,
      );
    case 'processes':
      return failed(
        `The command was ended for running over ${config.max_processes} processes (sandbox.max_processes).`,
      );
    case 'cpu':
      return failed(
        'The command was ended for running on when its share of the processors was used.',
      );
    case 'exited':
      return exitCode === 0 ? undefined : failed(`The command ended with exit code ${exitCode}.`);
  }
}

/** Each stream has half of the room, and whatever the other leaves of its half. */
function roomBeside(other: CapturedOutput, room: number): number {
  return room - Math.min(other.head.length, Math.floor(room / 2));
}

export type Pieces = (string | Excerpt)[];

const shownOf = (pieces: Pieces): string =>
  pieces.map((piece) => (typeof piece === 'string' ? piece : piece.text)).join('');

export function joinLines(sections: Pieces[]): Pieces {
  return sections.reduce((pieces, section) => {
    if (shownOf(section) === '') return pieces;
    const shown = shownOf(pieces);
    return [...pieces, shown === '' || shown.endsWith('\n') ? '' : '\n', ...section];
  }, []);
}

const asPlainText = ({ head, omittedBytes, tail }: CapturedOutput): CapturedOutput => ({
  head: plainText(head),
  omittedBytes,
  tail: plainText(tail),
});

/** Standard output, then standard error, then how the command ended if it did not end well. */
export function present(outcome: CommandOutcome, conditions: Conditions, asked: Asked): ToolOutput {
  const { command = '', terminal, timeoutAdvice } = asked;
  const { config, hosts, cli } = conditions;
  const room = roomIn(config);
  const stdout = excerptOf(
    terminal ? asPlainText(outcome.stdout) : outcome.stdout,
    roomBeside(outcome.stderr, room),
  );
  const stderr = excerptOf(outcome.stderr, roomBeside(outcome.stdout, room));

  const failure = failureOf(outcome, conditions, timeoutAdvice);
  const seen = { stdout: shownOf(stdout), stderr: shownOf(stderr) };
  const hint = hintFor(outcome, { config, contacts: hosts.contacts, cli, command, ...seen });
  const note = [
    failure?.message,
    hint,
    outcome.ending === 'exited' && outcome.leftChildren && LEFT_CHILDREN,
  ]
    .filter(Boolean)
    .join(' ');
  const pieces = joinLines([
    stdout,
    seen.stderr ? ['STDERR:\n', ...stderr] : [],
    note ? [`[${note}]`] : [],
  ]);
  return {
    ...inParts(...pieces, pieces.length > 0 ? '' : '[The command succeeded and printed nothing.]'),
    structured: { exit_code: outcome.exitCode },
    truncated: stdout.length > 1 || stderr.length > 1,
    error: failure && { code: failure.code, message: note },
  };
}
