import { Fault } from '#contracts';
import type { Allowance } from '../allowance.ts';
import { collect } from '../collect.ts';
import { realPath } from '../paths.ts';
import type { CommandOutcome, SandboxCommand, Seal } from '../sandbox.ts';
import { requestLaunch } from './launcher-pool.ts';
import type { Setting } from './local-process.ts';

/** How long the launcher has to end the command. Only a stopped or starved one takes longer. */
const STOP_WAIT_MS = 10_000;
const LIMITS = ['memory', 'processes', 'cpu'] as const;

export const repeatFlag = (flag: string, values: readonly string[]): string[] =>
  values.map((value) => `${flag}=${value}`);

/** `folders` are those that an agent writes to, by their real paths as the command sees them. */
export const sealFlags = (seal: Seal | undefined, folders: readonly string[]): string[] =>
  seal
    ? ['--sealed', ...repeatFlag('--helper', seal.helpers), ...repeatFlag('--untrusted', folders)]
    : [];

const flagsOf = ({ volume, fileBytesMax, credit }: Allowance): string[] => [
  `--volume=${volume}`,
  `--file-bytes-max=${fileBytesMax}`,
  `--credit-bytes=${credit.bytes}`,
  `--credit-entries=${credit.entries}`,
];

const streamFlags = ({ input, terminal, keepsChildren }: SandboxCommand): string[] => [
  ...(input ? ['--input'] : []),
  ...(terminal ? ['--terminal'] : []),
  ...(keepsChildren ? ['--keep-children'] : []),
];

/** Runs a command under the launcher, whose protocol is described in launcher/launcher.h. */
export async function launch(
  launcher: string,
  flags: string[],
  command: SandboxCommand,
  { home, directory, environment }: Setting,
): Promise<CommandOutcome> {
  const variables = Object.entries(environment).map(([name, value]) => `${name}=${value}`);
  const places = [
    `--sandbox=${home.id}`,
    `--home=${home.folder}`,
    `--tmp=${home.tmp}`,
    `--shm=${home.shm}`,
    `--loopback=${home.loopback}`,
    `--directory=${directory}`,
    ...streamFlags(command),
    ...(home === command.home ? [] : [`--scratch=${home.folder}`]),
  ];
  const { allowance, seal, veil, workspace, mounts = [] } = command;
  const folders = seal ? [workspace.root, ...mounts.map(({ path }) => path)] : [];
  places.push(...sealFlags(seal, folders.map(realPath)));
  if (allowance) places.push(...flagsOf(allowance));
  if (veil)
    places.push(`--veil=${realPath(workspace.root)}`, ...repeatFlag('--veiled', veil.names));
  const words = [...flags, ...places, ...repeatFlag('--env', variables), '--', ...command.argv];
  const launched = requestLaunch(launcher, words);
  launched.onStart = command.onStart;
  if (allowance) launched.holdTo(allowance);
  void veil?.lifted.then(() => launched.liftVeil());

  let lastResort: NodeJS.Timeout | undefined;
  const outcome = await collect(launched, command, () => {
    launched.stop();
    lastResort = setTimeout(() => launched.kill(), STOP_WAIT_MS);
  }).finally(() => clearTimeout(lastResort));

  const { reports } = launched;
  if (launched.error) throw new Fault('unavailable', `The sandbox ${launched.error}.`);
  const excess = LIMITS.find((limit) => reports.includes(limit));
  return {
    ...outcome,
    ending: excess ?? outcome.ending,
    cpuMs: launched.cpuMs,
    leftChildren: reports.includes('left'),
  };
}
