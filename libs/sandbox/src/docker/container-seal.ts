import { readFile } from 'node:fs/promises';
import { WORKSPACE_PATH } from '../containers/container.ts';
import { MACHINE_FACTS, OWN_PROCESS } from '../landlock/system-paths.ts';
import { repeatFlag, sealFlags } from '../launcher/launch.ts';
import { findLauncher } from '../launcher/launcher-program.ts';
import type { SandboxCommand } from '../sandbox.ts';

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
export interface ContainerSeal {
  /** To be put at `LAUNCHER`. */
  launcher: Buffer;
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
    beforeCommand: ['/bin/sh', '-c', START, 'sh', ...flags, '--'],
  };
}
