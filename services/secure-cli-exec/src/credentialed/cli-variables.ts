import { type CliGrant, reveal, type SecureCliConfig, type UserCredential } from '#config';
import { Fault } from '#contracts';
import { isWorthRegistering } from '#scrubber';
import { presetOf } from '#shell-guard';

/** gcloud itself ignores the variable that Google's libraries read. */
const ALSO_NAMED: Record<string, string> = {
  GOOGLE_APPLICATION_CREDENTIALS: 'CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE',
};

export interface CliVariables {
  environment: Record<string, string>;
  secretFiles: Record<string, string>;
  /** Every value but those of kind `value`, and short settings. */
  sensitive: string[];
  /** The most specific level that gave any. Empty is the CLI's own. */
  source: 'user' | 'agent' | '';
}

/** Merges the variables of the CLI, the agent's grant and the user. The later ones win. */
export function variablesOf(
  cli: SecureCliConfig,
  grant: CliGrant | undefined,
  stored: Record<string, string>,
  userCredentials: UserCredential[],
): CliVariables {
  const resource = ['secure_cli', cli.binary_name];
  const ofGrant = grant
    ? reveal(grant.env, stored, ...resource, 'grants', grant.agent_id, 'env')
    : {};
  const ofUser = Object.fromEntries(userCredentials.flatMap(({ env }) => Object.entries(env)));
  const values = { ...reveal(cli.env, stored, ...resource, 'env'), ...ofGrant, ...ofUser };
  const entries = { ...cli.env, ...grant?.env };
  const isSensitive = (name: string): boolean => name in ofUser || entries[name]?.kind !== 'value';

  const expected = presetOf(cli.preset)?.env ?? [];
  const needed = expected.filter(({ optional }) => !optional).map(({ name }) => name);
  if (needed.length > 0 && Object.keys(values).length === 0) {
    const advice = `Ask an administrator to set ${needed.join(' and ')}.`;
    throw new Fault('unavailable', `${cli.binary_name} has no credential for this user. ${advice}`);
  }

  const variables: CliVariables = { environment: {}, secretFiles: {}, sensitive: [], source: '' };
  for (const [name, value] of Object.entries(values)) {
    const isFile = expected.some((variable) => variable.name === name && variable.file);
    if (isFile)
      variables.secretFiles[name] = variables.secretFiles[ALSO_NAMED[name] ?? name] = value;
    else variables.environment[name] = value;
    if (isSensitive(name) && isWorthRegistering(name, value)) variables.sensitive.push(value);
  }
  if (Object.keys(ofGrant).length > 0) variables.source = 'agent';
  if (Object.keys(ofUser).length > 0) variables.source = 'user';
  return variables;
}
