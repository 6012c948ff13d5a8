import type { UserCredential } from '#config';
import { Fault } from '#contracts';
import type { Injection } from '../credential.adapter.ts';
import { type Address, isInScope, isLoopback } from './git-address.ts';
import { refusal } from './git-options.ts';

const UNENCRYPTED_OPENSSH_KEY = Buffer.from('openssh-key-v1\0\0\0\0\x04none').toString('hex');

const FIXED_SETTINGS = {
  'core.hooksPath': '/dev/null',
  // Or git would run in whichever repositories objects/info/alternates names.
  'core.alternateRefsCommand': 'true',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'fetch.recurseSubmodules': 'false',
  // After a redirect, git would send its extra headers to the new host too.
  'http.followRedirects': 'false',
  'safe.directory': '*',
};

const SSH_COMMAND = [
  'ssh -F /dev/null -o BatchMode=yes -o LogLevel=ERROR -o StrictHostKeyChecking=accept-new',
  '-o UserKnownHostsFile="$HOME/known_hosts" -o IdentitiesOnly=yes -o IdentityAgent=none',
].join(' ');

export type Access = Required<Pick<Injection, 'environment' | 'secretFiles' | 'scrubValues'>> &
  Pick<Injection, 'credential' | 'hosts' | 'isAnonymous'>;

/** The user's credential for all of the addresses. A user who has none goes without. */
function choose(addresses: Address[], all: UserCredential[]): UserCredential | undefined {
  const typed = all.filter(({ credential_type }) => credential_type !== 'env');
  const chosen = typed.find(({ credential_type, host_scope = '' }) =>
    addresses.every(
      (address) =>
        isInScope(address, host_scope) &&
        (address.scheme === 'ssh') === (credential_type === 'ssh_key'),
    ),
  );
  if (chosen || typed.length === 0) return chosen;
  const wanted = [...new Set(addresses.map(({ origin }) => origin))].join(' and ');
  const held = typed.map((each) => `${each.credential_type} for ${each.host_scope}`).join(', ');
  throw refusal(
    `This user has no git credential whose host_scope covers ${wanted} (they have: ${held}). ` +
      'Use a remote on one of those hosts, or ask an administrator for another credential.',
  );
}

function usableKey(key: string): string {
  const body = Buffer.from(key.replace(/-----[^-]+-----/g, ''), 'base64').toString('hex');
  const isLocked = key.includes('BEGIN OPENSSH')
    ? !body.startsWith(UNENCRYPTED_OPENSSH_KEY)
    : /BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(key);
  if (!isLocked) return `${key.replaceAll('\r\n', '\n').trim()}\n`;
  const advice = 'Ask an administrator to store one without.';
  throw new Fault('tool_failed', `This user's SSH key is damaged or has a passphrase. ${advice}`);
}

function asVariables(settings: Record<string, string>): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const [index, [key, value]] of Object.entries(settings).entries()) {
    variables[`GIT_CONFIG_KEY_${index}`] = key;
    variables[`GIT_CONFIG_VALUE_${index}`] = value;
    variables.GIT_CONFIG_COUNT = String(index + 1);
  }
  return variables;
}

/** How git is let in at these addresses. The credential never appears among its arguments. */
export function accessTo(addresses: Address[], userCredentials: UserCredential[]): Access {
  const credential = choose(addresses, userCredentials);
  const access: Access = { credential, environment: {}, secretFiles: {}, scrubValues: [] };
  if (credential) access.hosts = addresses.map(({ host, port }) => `${host}:${port}`);
  else access.isAnonymous = true;
  const settings: Record<string, string> = { ...FIXED_SETTINGS };
  const [first] = addresses;
  let sshCommand = SSH_COMMAND;

  if (credential?.credential_type === 'pat' && credential.token) {
    if (addresses.some((address) => address.scheme === 'http' && !isLoopback(address))) {
      throw refusal('A token is not sent over plain http. Use the https address.');
    }
    const encoded = Buffer.from(`x-access-token:${credential.token}`).toString('base64');
    for (const { origin } of addresses) {
      settings[`http.${origin}/.extraHeader`] = `Authorization: Basic ${encoded}`;
    }
    access.scrubValues.push(credential.token, encoded);
  }
  if (credential?.credential_type === 'ssh_key' && credential.key && first) {
    // ssh keeps the first value of an option, so a submodule cannot lead the key to another host.
    const host = first.host.replace(/[[\]]/g, '');
    sshCommand += ` -o HostName=${host} -p ${first.port} -l git -i "$TOOLPLANE_SSH_KEY"`;
    access.secretFiles.TOOLPLANE_SSH_KEY = usableKey(credential.key);
    access.scrubValues.push(credential.key);
  }
  access.environment = {
    ...asVariables(settings),
    GIT_ALLOW_PROTOCOL: 'https:http:ssh',
    GIT_SSH_COMMAND: sshCommand,
    GIT_SSH_VARIANT: 'ssh',
  };
  return access;
}
