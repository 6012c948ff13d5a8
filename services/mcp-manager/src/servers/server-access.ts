import {
  allowPrivateFor,
  type McpServerConfig,
  own,
  reveal,
  secretPath,
  type Snapshot,
} from '#config';
import { Fault } from '#contracts';
import { egressFor } from '#egress';
import { isWorthRegistering } from '#scrubber';
import type { Endpoint, Home } from '../upstream/endpoint.ts';
import { type OAuthClient, OAuthTokens } from '../upstream/oauth-tokens.ts';

/** Variables such as NODE_OPTIONS run code, and what runs on this host is the master's choice. */
const CREDENTIAL_VARIABLE =
  /(^|_)(TOKEN|KEY|APIKEY|SECRET|PASSWORD|PASS|PAT|AUTH|CREDENTIAL|USER|USERNAME|EMAIL|ID|ACCOUNT)$/i;

/** All that decides a connection, with secrets revealed. When any of it changes, we connect anew. */
export interface ServerAccess extends Pick<McpServerConfig, 'transport' | 'args' | 'scope'> {
  command: string;
  url: string;
  env: Record<string, string>;
  headers: Record<string, string>;
  oauth?: OAuthClient;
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
  const { transport, args, scope, command = '', url = '' } = config;
  const env = reveal(config.env, secrets, 'mcp_servers', name, 'env');
  const headers = reveal(config.headers, secrets, 'mcp_servers', name, 'headers');
  const client_secret =
    own(secrets, secretPath('mcp_servers', name, 'oauth', 'client_secret')) ?? '';
  const oauth = config.oauth && { ...config.oauth, client_secret, resource: url };
  const sensitive = [
    ...Object.entries(env).filter(([key]) => config.env[key]?.kind === 'sensitive'),
    ...Object.entries(headers).filter(([key]) => config.headers[key]?.kind === 'sensitive'),
  ];
  const values = secretsIn([...sensitive, ['client_secret', client_secret]]);
  const allowPrivate = transport === 'stdio' ? [] : allowPrivateFor(snapshot);
  return {
    transport,
    scope,
    command,
    args,
    url,
    env,
    headers,
    oauth,
    allowPrivate,
    secrets: values,
  };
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
  const oauth = 'authorization' in lowerCased(headers) ? undefined : access.oauth;
  return { ...access, headers: merged, oauth, secrets };
}

export function endpointOf(
  access: ServerAccess,
  home: Home,
): { endpoint: Endpoint; tokens?: OAuthTokens } {
  const { transport, command, args, env, url, headers, oauth } = access;
  if (transport === 'stdio') return { endpoint: { transport, command, args, env, home } };
  // Event streams last for hours. Each call has its timeout, and each message its size limit.
  const egress = egressFor(access.allowPrivate);
  const fetch = egress.fetchWith({ timeoutMs: Infinity, bytesMax: Infinity });
  const tokens = oauth && new OAuthTokens(oauth, fetch, egress.fetch);
  return { endpoint: { transport, url, headers, fetch: tokens?.authorisedFetch ?? fetch }, tokens };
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
