import type { SandboxConfig } from '#config';
import { authorityOf, type HostContact } from '#egress';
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
const CLOUD_METADATA = 'metadata.google.internal';
const HOSTS_SHOWN_MAX = 3;
const LIST_CHARACTERS_MAX = 160;
const FILE_REFUSAL = /permission denied|read-only file system/i;

export interface Circumstances {
  config: SandboxConfig;
  contacts: readonly HostContact[];
  /** The credentialed CLI that ran, whose hosts are set apart from the agent's. */
  cli?: string;
  command: string;
  /** The parts of the two streams that the model will see. */
  stdout: string;
  stderr: string;
}

function listOf(contacts: HostContact[]): string {
  const shown = contacts.slice(0, HOSTS_SHOWN_MAX).map(authorityOf).join(', ');
  const list = shown.slice(0, LIST_CHARACTERS_MAX);
  return contacts.length > HOSTS_SHOWN_MAX || list !== shown ? `${list} and others` : list;
}

function refusalHint(hasFailed: boolean, { contacts, cli }: Circumstances): string | undefined {
  // Programs also try their machine's bare name, and CLIs its metadata, and do well without.
  const matters = ({ host }: HostContact): boolean =>
    cli ? hasFailed && host !== CLOUD_METADATA : hasFailed || /[.:]/.test(host);
  const those = (outcome: HostContact['outcome']): HostContact[] =>
    contacts.filter((each) => each.outcome === outcome && matters(each));
  const setting = cli
    ? `allowed_domains of ${cli} under secure_cli`
    : 'sandbox.allowed_domains, or set sandbox.network_enabled for all public hosts';
  const [unlisted, inner, failed] = [those('unlisted'), those('private'), those('failed')];
  if (unlisted.length > 0) {
    return `The sandbox refused ${listOf(unlisted)}. An operator can add hosts to ${setting}.`;
  }
  if (inner.length > 0) {
    return `The sandbox refused ${listOf(inner)} as not public. An operator can add hosts to network.allow_private.`;
  }
  if (!hasFailed) return undefined;
  if (failed.length > 0)
    return `${listOf(failed)} is allowed, but was not found or did not answer.`;
  const closed = those('closed');
  if (closed.length === 0) return undefined;
  return `Nothing listened on ${listOf(closed)}, which is the sandbox's own. For a server outside it, an operator can add hosts to ${setting}.`;
}

/** A container with no host open has no gate to note its attempts, so there the words must decide. */
function missedNetwork(hasFailed: boolean, circumstances: Circumstances): boolean {
  const { config, cli, command, stdout, stderr } = circumstances;
  const hasGate = cli || config.network_enabled || config.allowed_domains.length > 0;
  if (hasGate || config.backend === 'landlock') return false;
  if (NETWORK_FAILURE.test(stderr)) return true;
  return hasFailed && (NETWORK_FAILURE.test(stdout) || NETWORK_USE.test(command));
}

/** A program's own complaint rarely says that the sandbox was the cause. This does. */
export function hintFor(
  outcome: Pick<CommandOutcome, 'exitCode'>,
  circumstances: Circumstances,
): string | undefined {
  const { config, stderr } = circumstances;
  const hasFailed = outcome.exitCode !== 0;
  if (config.backend === 'host') return undefined;
  if (missedNetwork(hasFailed, circumstances)) {
    return 'This sandbox reaches only its own loopback. An operator can add hosts to sandbox.allowed_domains, or set sandbox.network_enabled.';
  }
  const refusal = refusalHint(hasFailed || NETWORK_FAILURE.test(stderr), circumstances);
  if (refusal) return refusal;
  if (!hasFailed || !FILE_REFUSAL.test(stderr)) return undefined;
  const writable =
    config.workspace_access === 'rw'
      ? 'the workspace and /tmp'
      : `/tmp (sandbox.workspace_access is ${config.workspace_access})`;
  return `The sandbox can write only to ${writable}, and read system folders and sandbox.read_paths.`;
}
