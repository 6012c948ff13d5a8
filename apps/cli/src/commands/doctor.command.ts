import type { Command } from 'commander';
import type { Finding } from '#contracts';
import { clientCommand, type ClientOptions } from '../support/api.ts';
import { print, printJson } from '../support/output.ts';

const CHECKS = [
  'connections',
  'versions',
  'migrations',
  'clocks',
  'sandbox',
  'volume',
  'providers',
];

export function registerDoctor(program: Command): void {
  clientCommand(program, 'doctor', 'check an installation, and say what to do').action(run);
}

async function run(options: ClientOptions): Promise<void> {
  const { diagnose } = await import('../doctor/diagnose.ts');
  const findings = (await diagnose(options)).toSorted(
    (one, other) => CHECKS.indexOf(one.check) - CHECKS.indexOf(other.check),
  );
  const count = (state: string): number => findings.filter((each) => each.state === state).length;
  if (count('failed') > 0) process.exitCode = 1;
  if (options.json) return printJson({ findings });
  findings.forEach(printFinding);
  print(`\nFailed: ${count('failed')}. Warnings: ${count('warning')}.`);
}

function printFinding({ check, state, message, advice, services }: Finding): void {
  const isShared = state !== 'ok' && services.some((service) => !message.includes(service));
  const where = isShared ? ` (${services.join(', ')})` : '';
  const start = `${state.padEnd(9)}${check.padEnd(13)}`;
  print(`${start}${message}${where}`);
  if (advice) print(`${' '.repeat(start.length)}${advice}`);
}
