import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { Fault } from '#contracts';
import { bareHost, classifyAddress, isSandboxAddress } from './address-classifier.ts';
import type { Allowance } from './allowance.ts';
import { type Environment, proxyFor } from './proxy-selector.ts';

export type Resolver = (name: string) => Promise<string[]>;

export async function resolveName(name: string): Promise<string[]> {
  const answers = await lookup(name, { all: true });
  return answers.map(({ address }) => address);
}

/** Where a connection goes. Only these addresses are dialled, so a name cannot be rebound. */
export type Route =
  | { via: 'direct'; addresses: string[] }
  | { via: 'proxy'; proxy: URL; target: string };

export interface RouteRules {
  allowance: Allowance;
  resolve: Resolver;
  environment: Environment;
}

export async function planRoute(url: URL, rules: RouteRules): Promise<Route> {
  const { allowance, environment } = rules;
  const host = bareHost(url);
  const proxy = proxyFor(url, environment);
  const trusted = allowance.trustsName(host);
  if (proxy && trusted) return { via: 'proxy', proxy, target: host };

  const found = isIP(host) ? [host] : await rules.resolve(host).catch(() => []);
  const addresses = found.filter(
    (each) => !isSandboxAddress(each) && (trusted || allowance.permitsAddress(each)),
  );
  const [first] = addresses;
  if (first === undefined && found[0] !== undefined) throw notPublic(host, found[0]);

  const proxyResolves = /^(1|true)$/i.test(environment.TOOLPLANE_PROXY_RESOLVES ?? '');
  if (proxy && proxyResolves) {
    const refused = found.find((each) => !addresses.includes(each));
    if (refused !== undefined) throw notPublic(host, refused);
    return { via: 'proxy', proxy, target: host };
  }
  if (first === undefined) throw unresolved(host, proxy !== undefined);
  if (!proxy) return { via: 'direct', addresses };
  return { via: 'proxy', proxy, target: addresses.find((each) => isIP(each) === 4) ?? first };
}

function notPublic(host: string, address: string): Fault {
  const relation = isIP(host) ? 'is' : 'resolves to';
  return new Fault(
    'denied',
    `${host} ${relation} a ${classifyAddress(address) ?? 'reserved'} address, and only public ` +
      'addresses may be reached. The platform can allow it under network.allow_private.',
  );
}

function unresolved(host: string, proxied: boolean): Fault {
  const advice = proxied
    ? 'If only the proxy can look up outside names, set TOOLPLANE_PROXY_RESOLVES=1.'
    : 'Check its spelling.';
  return new Fault('unavailable', `The name ${host} could not be resolved. ${advice}`);
}
