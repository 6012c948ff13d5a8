import { readFile } from 'node:fs/promises';
import { Fault } from '#contracts';
import { MACHINE_FACTS } from '../landlock/system-paths.ts';
import { repeatFlag, sealFlags } from '../launcher/launch.ts';
import { findLauncher } from '../launcher/launcher-program.ts';
import type { SandboxCommand } from '../sandbox.ts';
import { WORKSPACE_PATH } from './container.ts';

export const LAUNCHER = '/tmp/toolplane-launcher';

/**
 * The container is the confinement. Landlock, on a kernel that has it, only closes /proc, where a
 * program that is told to upload a file would find its own environment.
 */
const START = `
for folder in /*; do [ "$folder" = /proc ] || set -- "--write=$folder" "$@"; done
${LAUNCHER} --probe >/dev/null 2>&1 || set -- --unconfined "$@"
exec ${LAUNCHER} "$@"`;

/** What a command needs around it in order to run under the launcher in its container. */
export interface ContainerLaunch {
  /** To be put at `LAUNCHER`. */
  launcher: () => Promise<Buffer>;
  beforeCommand: string[];
}

export async function requireLauncherForGate(): Promise<void> {
  const found = await findLauncher();
  if (found.ok) return;
  const cause = 'A container reaches other hosts only through the launcher.';
  throw new Fault('unavailable', `${cause} ${found.error.message}`);
}

/** A command needs the launcher if it is sealed or may reach other hosts. */
export async function containerLaunch(
  command: SandboxCommand,
): Promise<ContainerLaunch | undefined> {
  const { seal, gateFlags = [], mounts = [], keepsChildren } = command;
  if (!seal && gateFlags.length === 0) return undefined;
  const found = await findLauncher();
  if (!found.ok) return undefined;
  const start = seal
    ? [
        '/bin/sh',
        '-c',
        START,
        'sh',
        ...repeatFlag('--read', MACHINE_FACTS),
        ...sealFlags(seal, [WORKSPACE_PATH, ...mounts.map(({ path }) => path)]),
      ]
    : [LAUNCHER, '--unconfined'];
  return {
    launcher: () => readFile(found.value),
    beforeCommand: [...start, ...gateFlags, ...(keepsChildren ? ['--keep-children'] : []), '--'],
  };
}
