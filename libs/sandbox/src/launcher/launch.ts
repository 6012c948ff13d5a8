import { spawn } from 'node:child_process';
import { Duplex } from 'node:stream';
import { Fault } from '#contracts';
import type { CommandOutcome, SandboxCommand } from '../sandbox.ts';
import { collect, type Setting } from './local.process.ts';

/** How long the launcher has to end the command. Only a stopped or starved one takes longer. */
const STOP_WAIT_MS = 10_000;

/** See `unwrap_environment` in launcher/child.c. */
const wrap = (environment: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(environment).map(([name, value], index) => [`V${index}`, `${name}=${value}`]),
  );

export const repeatFlag = (flag: string, values: readonly string[]): string[] =>
  values.map((value) => `${flag}=${value}`);

/** Runs a command under the launcher, whose protocol is described in launcher/launcher.h. */
export async function launch(
  launcher: string,
  flags: string[],
  command: SandboxCommand,
  { scratch, directory, environment }: Setting,
): Promise<CommandOutcome> {
  const words = [...flags, `--scratch=${scratch}`, `--directory=${directory}`, '--'];
  const child = spawn(launcher, [...words, ...command.argv], {
    env: wrap(environment),
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    // A signal to the service's process group must leave the launcher to clean up.
    detached: true,
  });
  const control = child.stdio?.[3];
  let reported = '';
  control?.on('data', (chunk: Buffer) => (reported += chunk.toString()));
  control?.on('error', () => control.destroy());

  let lastResort: NodeJS.Timeout | undefined;
  const outcome = await collect(child, command, () => {
    if (control instanceof Duplex) control.end();
    lastResort = setTimeout(() => child.kill('SIGKILL'), STOP_WAIT_MS);
  }).finally(() => clearTimeout(lastResort));

  const reports = reported.split('\n');
  const error = reports.find((line) => line.startsWith('error '))?.slice('error '.length);
  if (error) throw new Fault('unavailable', `The sandbox ${error}.`);
  const excess = reports.find((line) => line === 'memory' || line === 'processes');
  return {
    ...outcome,
    ending: excess ?? outcome.ending,
    networkRefused: reports.includes('network'),
  };
}
