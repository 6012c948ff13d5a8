import type { SecureCliConfig } from '#config';
import { presetFor } from '#shell-guard';

/** Variables by which a program is told where its service, or its proxy, is. */
const ADDRESS_VARIABLE = /(HOST|_ADDR|_URL|_SERVER)$|ENDPOINT|^(HTTPS?|ALL)_PROXY$/i;
/** The same in a kubeconfig or a key file. */
const ADDRESS_IN_FILE =
  /\b(?:server|proxy-url|issuer-url|token_uri|token_url)["']?\s*[:=]\s*["']?([^\s"',}]+)/g;
const USUAL_PORTS: Record<string, string> = { 'http:': '80', 'https:': '443' };

/** An address with no port and no scheme, as in `PGHOST`, opens every port of its host. */
function hostIn(address: string): string[] {
  const url = URL.parse(address.includes('://') ? address.trim() : `any://${address.trim()}`);
  if (!url?.hostname || url.hostname.includes('*')) return [];
  const port = url.port || USUAL_PORTS[url.protocol];
  return [port ? `${url.hostname}:${port}` : url.hostname];
}

/** The hosts of a CLI's service: its preset's, those that its credential names, and the master's. */
export function hostsOf(
  cli: SecureCliConfig,
  environment: Record<string, string>,
  secretFiles: Record<string, string>,
  ofAdapter?: string[],
): string[] {
  const named = Object.entries(environment).filter(([name]) => ADDRESS_VARIABLE.test(name));
  const inFiles = Object.values(secretFiles).flatMap((text) => [...text.matchAll(ADDRESS_IN_FILE)]);
  return [
    ...(ofAdapter ?? presetFor(cli)?.hosts({ ...environment, ...secretFiles }) ?? []),
    ...[...named, ...inFiles].flatMap(([, address = '']) => hostIn(address)),
    ...(cli.allowed_domains ?? []),
  ];
}
