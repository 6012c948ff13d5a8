import { findingsIn, judgementOf, type GuardJudgement, type GuardSettings } from '../judge.ts';
import type { Command } from '../reader/command.ts';
import { readCommandLine } from '../reader/read-command-line.ts';
import { quoteForShell } from '../text/names.ts';

/**
 * Judges a credentialed call by the deny groups. An administrator registered the program, so a
 * rule that matches it without any arguments does not count.
 */
export function judgeInvocation(
  binary: string,
  args: readonly string[],
  settings: GuardSettings,
): GuardJudgement & { commands: Command[] } {
  const commands = readCommandLine([binary, ...args].map(quoteForShell).join(' '));
  const trusted = findingsIn(readCommandLine(quoteForShell(binary)), settings);
  const findings = findingsIn(commands, settings).filter(
    ({ rule, command }) =>
      !trusted.some((known) => known.rule === rule && known.command.site === command.site),
  );
  return { ...judgementOf(findings), commands };
}
