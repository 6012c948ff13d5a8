import type { SandboxConfig } from '#config';
import type { Failure } from '#contracts';
import type { CapturedOutput, CommandOutcome } from '#sandbox';
import type { ToolOutput } from '#tool-kit';
import { excerptOf, type SecretFinder } from './excerpt.ts';
import { hintFor } from './sandbox-hints.ts';

const SHOWN_CHARACTERS_MAX = 30_000;
/** For the label of standard error, the notices of cuts and the closing note. */
const RESERVED_CHARACTERS = 600;

interface Conditions {
  config: SandboxConfig;
  timeoutMs: number;
  hadNetwork: boolean;
}

function failureOf(
  { ending, exitCode, revocation }: CommandOutcome,
  { config, timeoutMs }: Conditions,
): Failure | undefined {
  const failed = (message: string): Failure => ({ code: 'tool_failed', message });
  if (revocation) return revocation;
  switch (ending) {
    case 'timeout':
      return {
        code: 'timeout',
        message: `The command timed out after ${timeoutMs / 1000} s and was ended. Do less in one call.`,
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
    case 'exited':
      return exitCode === 0 ? undefined : failed(`The command ended with exit code ${exitCode}.`);
  }
}

/** Each stream has half of the room, and whatever the other leaves of its half. */
function roomBeside(other: CapturedOutput, room: number): number {
  return room - Math.min(other.head.length, Math.floor(room / 2));
}

function joinLines(parts: (string | undefined)[]): string {
  return parts.reduce<string>((text, part) => {
    if (!part) return text;
    return text === '' || text.endsWith('\n') ? text + part : `${text}\n${part}`;
  }, '');
}

/** Standard output, then standard error, then how the command ended if it did not end well. */
export async function present(
  outcome: CommandOutcome,
  conditions: Conditions,
  findSecrets: SecretFinder,
  command = '',
): Promise<ToolOutput> {
  const { config, hadNetwork } = conditions;
  const room = Math.min(config.max_output_bytes, SHOWN_CHARACTERS_MAX - RESERVED_CHARACTERS);
  const stdout = await excerptOf(outcome.stdout, roomBeside(outcome.stderr, room), findSecrets);
  const stderr = await excerptOf(outcome.stderr, roomBeside(outcome.stdout, room), findSecrets);

  const failure = failureOf(outcome, conditions);
  const seen = { stdout: stdout.text, stderr: stderr.text };
  const hint = hintFor(outcome, { config, hadNetwork, command, ...seen });
  const note = [failure?.message, hint].filter(Boolean).join(' ');
  const text = joinLines([
    stdout.text,
    stderr.text && `STDERR:\n${stderr.text}`,
    note && `[${note}]`,
  ]);
  return {
    forLlm: text || '[The command succeeded and printed nothing.]',
    structured: { exit_code: outcome.exitCode },
    truncated: stdout.isCut || stderr.isCut,
    redactions: stdout.redactions + stderr.redactions,
    error: failure && { code: failure.code, message: note },
  };
}
