import { hash } from 'node:crypto';
import {
  allowPrivateFor,
  type McpConfinement,
  mcpConfinementOf,
  type McpServerConfig,
  own,
  reveal,
  secretPath,
  type Snapshot,
} from '#config';
import { Fault } from '#contracts';
import { isWorthRegistering } from '#scrubber';
import type { CallerIdentity } from '../caller/caller-tokens.ts';
import type { ApiSource } from '../openapi/rest-api.ts';
import type { SignInTarget } from '../sign-in/sign-in.types.ts';
import type { OAuthClient } from '../upstream/oauth-tokens.ts';

/** Variables such as NODE_OPTIONS run code, and what runs on this host is the master's choice. */
const CREDENTIAL_VARIABLE =
  /(^|_)(TOKEN|KEY|APIKEY|SECRET|PASSWORD|PASS|PAT|AUTH|CREDENTIAL|USER|USERNAME|EMAIL|ID|ACCOUNT)$/i;

/** All that decides a connection, with secrets revealed. When any of it changes, we connect anew. */
export interface ServerAccess extends Pick<McpServerConfig, 'transport' | 'args' | 'scope'> {
  sandbox: McpConfinement | false;
  command: string;
  url: string;
  env: Record<string, string>;
  headers: Record<string, string>;
  oauth?: OAuthClient;
  signIn?: SignInTarget;
  /** On the connection of a user who has signed in. */
  user?: { userId: string; signInId: string };
  caller?: CallerIdentity;
  document?: ApiSource;
  allowPrivate: string[];
  /** The values that a result or a reason must never show. */
  secrets: string[];
}

export function accessOf(
  snapshot: Snapshot,
  name: string,
  config: McpServerConfig,
  secrets: Record<string, string>,
): ServerAccess {
  const { transport, args, scope, command = '', url = '', spec, spec_url } = config;
  const sandbox = mcpConfinementOf(config);
  const env = reveal(config.env, secrets, 'mcp_servers', name, 'env');
  const headers = reveal(config.headers, secrets, 'mcp_servers', name, 'headers');
  const client_secret =
    own(secrets, secretPath('mcp_servers', name, 'oauth', 'client_secret')) ?? '';
  const sensitive = [
    ...Object.entries(env).filter(([key]) => config.env[key]?.kind === 'sensitive'),
    ...Object.entries(headers).filter(([key]) => config.headers[key]?.kind === 'sensitive'),
  ];
  const values = secretsIn([...sensitive, ['client_secret', client_secret]]);
  const allowPrivate = transport === 'stdio' && !sandbox ? [] : allowPrivateFor(snapshot);
  return {
    transport,
    scope,
    sandbox,
    command,
    args,
    url,
    env,
    headers,
    ...(transport !== 'stdio' &&
      proofsOf(snapshot.tenant, name, config, { client_secret, allowPrivate })),
    ...(spec_url ? { document: { url: spec_url } } : spec && { document: { inline: spec } }),
    allowPrivate,
    secrets: values,
  };
}

/** How a remote server is to be shown who calls. */
function proofsOf(
  tenant: string,
  server: string,
  config: McpServerConfig,
  { client_secret, allowPrivate }: { client_secret: string; allowPrivate: string[] },
): Pick<ServerAccess, 'oauth' | 'signIn' | 'caller'> {
  const { transport, url = '', oauth, caller_token } = config;
  const caller = caller_token ? { tenant, header: caller_token.header, audience: url } : undefined;
  if (!oauth) return { caller };
  const { grant, token_url = '', client_id = '', scope } = oauth;
  if (grant !== 'authorization_code') {
    return { caller, oauth: { token_url, client_id, client_secret, scope, resource: url } };
  }
  const target = {
    tenant,
    server,
    transport,
    url,
    binding: bindingOf(server, config),
    allowPrivate,
  };
  return { caller, signIn: { ...oauth, client_secret: client_secret || undefined, ...target } };
}

/** Stands for all that a user's sign-in was given for. */
export function bindingOf(server: string, { url, oauth }: McpServerConfig): string {
  const { grant, client_id, issuer, authorization_url, token_url } = oauth ?? {};
  const terms = [server, url, grant, client_id, issuer, authorization_url, token_url];
  return hash('sha256', JSON.stringify(terms), 'base64url');
}

/** Lays a user's credential over the server's. Gives nothing if it has nothing for this transport. */
export function withCredential(
  access: ServerAccess,
  { env = {}, headers = {} }: Partial<Pick<ServerAccess, 'env' | 'headers'>>,
): ServerAccess | undefined {
  const given = access.transport === 'stdio' ? env : headers;
  if (Object.keys(given).length === 0) return undefined;
  const secrets = [...access.secrets, ...secretsIn(Object.entries(given))];
  if (access.transport === 'stdio') {
    const stray = Object.keys(env).find(
      (name) => !Object.hasOwn(access.env, name) && !CREDENTIAL_VARIABLE.test(name),
    );
    if (stray === undefined) return { ...access, env: { ...access.env, ...env }, secrets };
    const advice = "Declare it in the server's env first.";
    throw new Fault('denied', `A user's credential may not set the variable ${stray}. ${advice}`);
  }
  const merged = { ...lowerCased(access.headers), ...lowerCased(headers) };
  const replaced = 'authorization' in lowerCased(headers) && {
    oauth: undefined,
    signIn: undefined,
  };
  return { ...access, headers: merged, ...replaced, secrets };
}

/** A server may echo a token without the `Bearer` before it. */
const secretsIn = (entries: [name: string, value: string][]): string[] => [
  ...new Set(
    entries.flatMap(([name, whole]) =>
      [whole, whole.replace(/^\w+ +(?=\S+$)/, '')].filter(
        (value) => value && isWorthRegistering(name, value),
      ),
    ),
  ),
];

const lowerCased = (headers: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
