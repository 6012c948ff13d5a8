import { headOf } from '#contracts';
import type { Command } from './reader/command.ts';
import { checkedRules } from './rules/all-rules.ts';
import type { DenyGroup, ShellRule } from './rules/shell-rule.ts';
import { forDisplay } from './text/unknown-text.ts';

export interface Judgement {
  verdict: 'allow' | 'ask' | 'deny';
  /** Empty when the verdict is `allow`. */
  reason: string;
}

export interface GuardJudgement extends Judgement {
  groups: DenyGroup[];
}

export interface GuardSettings {
  /** `false` switches a group off. */
  denyGroups?: Partial<Record<DenyGroup, boolean>>;
  /** Whether a path is the caller's own, though it may lie under a system folder. */
  isOwnPath?: (path: string) => boolean;
}

export interface Finding {
  rule: ShellRule;
  command: Command;
}

const SUBJECT_LENGTH_MAX = 60;
const FINDINGS_SHOWN_MAX = 3;

export function findingsIn(commands: readonly Command[], settings: GuardSettings): Finding[] {
  const { denyGroups = {}, isOwnPath = () => false } = settings;
  const judged = commands.map((command) => ({
    ...command,
    writes: command.writes.filter((path) => !isOwnPath(path)),
  }));
  return checkedRules()
    .filter((rule) => denyGroups[rule.group] !== false)
    .flatMap((rule) => judged.filter(rule.matches).map((command) => ({ rule, command })));
}

/** Of several, the one that the rule objects to. */
function pathOf({ rule, command }: Finding): string | undefined {
  const isToBlame = (path: string): boolean =>
    rule.matches({ ...command, paths: [path], writes: command.writes.filter((it) => it === path) });
  return command.paths.find(isToBlame) ?? command.paths[0];
}

/** Names the program, variable or path, and never an argument, which could be a secret. */
function describe(finding: Finding): string {
  const { rule, command } = finding;
  const { detail, program, assigns, code } = command;
  const subject = detail ?? (program || (assigns[0]?.name ?? pathOf(finding) ?? code?.language));
  const shown = subject
    ? ` (${headOf(forDisplay(subject).replace(/\s+/g, ' '), SUBJECT_LENGTH_MAX)})`
    : '';
  return `${rule.group}${shown}: ${rule.reason}`;
}

export function judgementOf(findings: readonly Finding[]): GuardJudgement {
  const denials = findings.filter(({ rule }) => rule.group !== 'package_install');
  const decisive = denials.length > 0 ? denials : findings;
  const groups = [...new Set(decisive.map(({ rule }) => rule.group))];
  if (groups.length === 0) return { verdict: 'allow', reason: '', groups };

  const reasons = groups
    .slice(0, FINDINGS_SHOWN_MAX)
    .flatMap((group) => decisive.find(({ rule }) => rule.group === group) ?? [])
    .map(describe)
    .join(' Also ');
  const setting = `An administrator can switch off ${groups.join(' and ')} in shell_deny_groups.`;
  if (denials.length === 0) {
    return { verdict: 'ask', reason: `Needs approval under ${reasons} ${setting}`, groups };
  }
  return {
    verdict: 'deny',
    reason: `Refused by the shell guard under ${reasons} ${setting}`,
    groups,
  };
}

/** Judges the commands of a line by the deny groups. The strictest match wins. */
export const judgeCommands = (
  commands: readonly Command[],
  settings: GuardSettings = {},
): GuardJudgement => judgementOf(findingsIn(commands, settings));
