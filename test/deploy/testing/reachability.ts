import { BlockList, isIPv6 } from 'node:net';
import type { Manifest, Manifests } from './chart.ts';

type Labels = Record<string, string>;

/** A pod, or an address with no pod behind it. */
export interface Endpoint {
  namespace?: string;
  labels?: Labels;
  address: string;
}

const selects = ({ matchLabels = {} }: Manifest, labels: Labels) =>
  Object.entries(matchLabels).every(([name, value]) => labels[name] === value);

function isWithin(cidr: string, address: string) {
  const [start, bits] = cidr.split('/') as [string, string];
  if (isIPv6(start) !== isIPv6(address)) return false;
  const family = isIPv6(start) ? 'ipv6' : 'ipv4';
  const range = new BlockList();
  range.addSubnet(start, Number(bits), family);
  return range.check(address, family);
}

function isPeer({ ipBlock, namespaceSelector, podSelector }: Manifest, home: string, it: Endpoint) {
  if (ipBlock) {
    const holds = (cidr: string) => isWithin(cidr, it.address);
    return holds(ipBlock.cidr) && !ipBlock.except?.some(holds);
  }
  if (!it.namespace) return false;
  const isInNamespace = namespaceSelector
    ? selects(namespaceSelector, { 'kubernetes.io/metadata.name': it.namespace })
    : it.namespace === home;
  return isInNamespace && selects(podSelector ?? {}, it.labels ?? {});
}

/** Works out what the NetworkPolicies allow, by Kubernetes's rules. Nothing is sent. */
export function mayConnect(chart: Manifests, from: Endpoint, to: Endpoint, port: number) {
  const lets = (self: Endpoint, type: string, side: string, other: Endpoint) => {
    const policies = chart
      .ofKind('NetworkPolicy')
      .filter(({ metadata }) => metadata.namespace === self.namespace)
      .filter(({ spec }) => spec.policyTypes.includes(type))
      .filter(({ spec }) => selects(spec.podSelector, self.labels!));
    const allows = ({ ports, [side]: peers }: Manifest) =>
      (!ports?.length || ports.some((open: Manifest) => open.port === port)) &&
      (!peers?.length || peers.some((peer: Manifest) => isPeer(peer, self.namespace!, other)));
    const rules = policies.flatMap(({ spec }) => spec[type.toLowerCase()] ?? []);
    return policies.length === 0 || rules.some(allows);
  };
  return lets(from, 'Egress', 'to', to) && lets(to, 'Ingress', 'from', from);
}
