import type { SandboxConfig } from '#config';
import type { CommandOutcome } from '#sandbox';

const NETWORK_FAILURE = new RegExp(
  [
    'network is unreachable',
    "could(n't| not) (resolve|connect)",
    'failed to connect',
    'connection refused',
    'name resolution',
    'name or service not known',
    'bad address',
    'no servers could be reached',
    String.raw`\b(ENETUNREACH|ECONNREFUSED|ENOTFOUND|EAI_AGAIN)\b`,
  ].join('|'),
  'i',
);
const NETWORK_USE = /\b(https?|ssh|git):\/\/|(^|[\s;&|(])(curl|wget|ssh|dig|ping)\s/;
const FILE_REFUSAL = /permission denied|read-only file system/i;

export interface Circumstances {
  config: SandboxConfig;
  hadNetwork: boolean;
  command: string;
  /** The parts of the two streams that the model will see. */
  stdout: string;
  stderr: string;
}

function missedNetwork(
  outcome: CommandOutcome,
  { command, stdout, stderr }: Circumstances,
): boolean {
  const hasFailed = outcome.exitCode !== 0;
  const complains = NETWORK_FAILURE.test(stderr) || NETWORK_FAILURE.test(stdout);
  const looksNetworked = complains || NETWORK_USE.test(command);
  // Docker cannot tell whether a socket was asked for, so there the words must decide.
  if (outcome.networkRefused === undefined) {
    return hasFailed ? looksNetworked : NETWORK_FAILURE.test(stderr);
  }
  return outcome.networkRefused && (hasFailed || looksNetworked);
}

/** A program's own complaint rarely says that the sandbox was the cause. This does. */
export function hintFor(outcome: CommandOutcome, circumstances: Circumstances): string | undefined {
  const { config, hadNetwork, stderr } = circumstances;
  if (config.backend === 'host') return undefined;
  if (!hadNetwork && missedNetwork(outcome, circumstances)) {
    return 'The network is off in this sandbox. An operator can set sandbox.network_enabled.';
  }
  if (outcome.exitCode === 0 || !FILE_REFUSAL.test(stderr)) return undefined;
  const writable =
    config.workspace_access === 'rw'
      ? 'the workspace and $TMPDIR'
      : `$TMPDIR (sandbox.workspace_access is ${config.workspace_access})`;
  return `The sandbox can write only to ${writable}, and read system folders and sandbox.read_paths.`;
}
