import { readFile } from 'node:fs/promises';
import { MACHINE_FACTS, OWN_PROCESS } from '../landlock/system-paths.ts';
import { repeatFlag, sealFlags } from '../launcher/launch.ts';
import { findLauncher } from '../launcher/launcher-program.ts';
import type { SandboxCommand } from '../sandbox.ts';
import { WORKSPACE_PATH } from './container-plan.ts';

const LAUNCHER = '/tmp/toolplane-launcher';

/** The engine may not see the service's files, so the launcher comes in on standard input. */
const RECEIVE = `head -c "$1" >${LAUNCHER} && chmod 700 ${LAUNCHER} && shift && exec "$@"`;

/**
 * The container is the confinement. Landlock, on a kernel that has it, only closes /proc, where a
 * program that is told to upload a file would find its own environment.
 */
const START = `
for folder in /*; do [ "$folder" = /proc ] || set -- "--write=$folder" "$@"; done
${LAUNCHER} --probe >/dev/null 2>&1 || set -- --unconfined "$@"
exec ${LAUNCHER} "$@"`;

/** What a command needs around it in order to run under the launcher in its container. */
export interface ContainerSeal {
  /** The first bytes of the standard input. */
  launcher: Buffer;
  beforeSupervisor: string[];
  beforeCommand: string[];
}

export async function containerSeal({
  seal,
  mounts = [],
}: SandboxCommand): Promise<ContainerSeal | undefined> {
  const found = seal && (await findLauncher());
  if (!found?.ok) return undefined;
  const launcher = await readFile(found.value);
  const flags = [
    '--network',
    ...repeatFlag('--read', [...OWN_PROCESS, ...MACHINE_FACTS]),
    ...sealFlags(seal, [WORKSPACE_PATH, ...mounts.map(({ path }) => path)]),
  ];
  return {
    launcher,
    beforeSupervisor: ['/bin/sh', '-c', RECEIVE, 'sh', String(launcher.length)],
    beforeCommand: ['/bin/sh', '-c', START, 'sh', ...flags, '--'],
  };
}
