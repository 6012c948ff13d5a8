import { readCommandLine } from '../reader/read-command-line.ts';
import { codeInjection } from './code-injection.rules.ts';
import { containerEscape } from './container-escape.rules.ts';
import { cryptoMining } from './crypto-mining.rules.ts';
import { dangerousPaths } from './dangerous-paths.rules.ts';
import { dataExfiltration } from './data-exfiltration.rules.ts';
import { destructiveOps } from './destructive-ops.rules.ts';
import { envDump } from './env-dump.rules.ts';
import { envInjection } from './env-injection.rules.ts';
import { filterBypass } from './filter-bypass.rules.ts';
import { networkRecon } from './network-recon.rules.ts';
import { packageInstall } from './package-install.rules.ts';
import { persistence } from './persistence.rules.ts';
import { privilegeEscalation } from './privilege-escalation.rules.ts';
import { processControl } from './process-control.rules.ts';
import { reverseShell } from './reverse-shell.rules.ts';
import type { ShellRule } from './shell-rule.ts';

/** Specific groups stand before general ones, since a refusal leads with the first that matches. */
export const SHELL_RULES: readonly ShellRule[] = [
  ...privilegeEscalation,
  ...destructiveOps,
  ...reverseShell,
  ...dataExfiltration,
  ...codeInjection,
  ...containerEscape,
  ...cryptoMining,
  ...networkRecon,
  ...persistence,
  ...processControl,
  ...envInjection,
  ...envDump,
  ...dangerousPaths,
  ...filterBypass,
  ...packageInstall,
];

/** The examples that these rules get wrong. */
export function wrongExamples(rules: readonly ShellRule[]): string[] {
  const matches = (line: string, tried: readonly ShellRule[]): boolean =>
    readCommandLine(line).some((command) => tried.some((rule) => rule.matches(command)));
  return rules.flatMap((rule) => [
    ...rule.blocks.filter((line) => !matches(line, [rule])),
    ...rule.allows.filter((line) => matches(line, rules)),
  ]);
}

let wrong: string[] | undefined;

/** Checked on first use, which keeps it out of start-up. Rules that fail must not judge. */
export function checkedRules(): readonly ShellRule[] {
  wrong ??= wrongExamples(SHELL_RULES);
  if (wrong.length > 0)
    throw new Error(`Shell rules misjudge their examples: ${wrong.join(' | ')}`);
  return SHELL_RULES;
}
