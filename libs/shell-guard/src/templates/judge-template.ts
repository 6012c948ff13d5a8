import { findingsIn, judgementOf } from '../judge.ts';
import type { Finding, GuardJudgement, GuardSettings } from '../judge.ts';
import type { Command } from '../reader/command.ts';
import { readCommandLine } from '../reader/read-command-line.ts';
import type { RenderedCommand } from './command-template.ts';

/** A value that is no flag, no subcommand and no path of note. */
const NEUTRAL = 'toolplane-value';

export interface TemplateJudgement extends GuardJudgement {
  /** The programs that the values bring in, as opposed to those that the template names. */
  added: Command[];
}

const placeOf = ({ site, program }: Command): string => `${site} ${program}`;
const identityOf = ({ rule, command }: Finding): string => `${placeOf(command)} ${rule.reason}`;

/**
 * Trusts what an administrator wrote and judges what the arguments add. The script is read twice,
 * with neutral values and with the real ones, and only what is new the second time counts.
 */
export function judgeTemplate(
  { script, variables }: RenderedCommand,
  settings: GuardSettings = {},
): TemplateJudgement {
  const neutral = new Map([...variables].map(([name, value]) => [name, value && NEUTRAL]));
  const written = readCommandLine(script, neutral);
  const actual = readCommandLine(script, variables);

  const trusted = new Set(findingsIn(written, settings).map(identityOf));
  const findings = findingsIn(actual, settings).filter(
    (finding) => finding.rule.bindsTemplates || !trusted.has(identityOf(finding)),
  );
  const places = new Set(written.map(placeOf));
  const added = actual.filter((command) => !places.has(placeOf(command)));
  return { ...judgementOf(findings), added };
}
