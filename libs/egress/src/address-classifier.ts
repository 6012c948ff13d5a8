import ipaddr from 'ipaddr.js';

export type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type AddressRange = [Address, number];

export type AddressKind =
  | 'public'
  | 'loopback'
  | 'private'
  | 'link-local'
  | 'multicast'
  | 'reserved';

const ranges = (...texts: string[]): AddressRange[] => texts.map((text) => ipaddr.parseCIDR(text));

/** The first match wins. What matches nothing is reserved. */
const KINDS: [AddressKind, AddressRange[]][] = [
  ['loopback', ranges('127.0.0.0/8', '::1/128')],
  ['private', ranges('10.0.0.0/8', '100.64.0.0/10', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7')],
  ['link-local', ranges('169.254.0.0/16', 'fe80::/10')],
  ['multicast', ranges('224.0.0.0/4', 'ff00::/8')],
  ['reserved', ranges('0.0.0.0/8', '192.0.0.0/24', '192.88.99.0/24', '240.0.0.0/4')],
  // For documentation and benchmarks.
  ['reserved', ranges('192.0.2.0/24', '198.18.0.0/15', '198.51.100.0/24', '203.0.113.0/24')],
  ['reserved', ranges('2001:db8::/32', '3fff::/20')],
  // Teredo and 6to4 carry an IPv4 address that a relay would deliver to.
  ['reserved', ranges('2001::/23', '2002::/16')],
  // Azure's host agent sits in public space, but answers only from inside a machine.
  ['reserved', ranges('168.63.129.16/32')],
  ['public', ranges('0.0.0.0/0', '2000::/3')],
];

/** IPv4-mapped and NAT64 addresses reach the IPv4 address in their last four bytes. */
const IPV4_CARRIERS = ranges('::ffff:0:0/96', '64:ff9b::/96');

export const inRange = (address: Address, [base, bits]: AddressRange): boolean =>
  address.kind() === base.kind() && address.match(base, bits);

/** Reads an address in any spelling that a URL accepts. Anything else is undefined. */
export function parseAddress(text: string): Address | undefined {
  const bare = text.replace(/^\[(.*)\]$/, '$1').replace(/%[\w.-]+$/, '');
  if (!/^[\da-fx.:]+$/i.test(bare)) return undefined;
  const url = bare.includes(':') ? `http://[${bare}]` : `http://${bare}`;
  if (!URL.canParse(url)) return undefined;
  const canonical = bareHost(new URL(url));
  if (!ipaddr.isValid(canonical)) return undefined;
  const address = ipaddr.parse(canonical);
  const carriesIpv4 = IPV4_CARRIERS.some((range) => inRange(address, range));
  return carriesIpv4 ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

/** Reads a CIDR range, or a single address as a range of one. */
export function parseRange(text: string): AddressRange | undefined {
  if (ipaddr.isValidCIDR(text)) return ipaddr.parseCIDR(text);
  const address = parseAddress(text);
  return address && [address, address.toByteArray().length * 8];
}

/** Says what kind of address this is, or undefined for a name. */
export function classifyAddress(text: string): AddressKind | undefined {
  const address = parseAddress(text);
  if (!address) return undefined;
  const match = KINDS.find(([, list]) => list.some((range) => inRange(address, range)));
  return match?.[0] ?? 'reserved';
}

/** Where sandboxes' own servers listen. No setting opens these. */
const SANDBOX_LOOPBACKS = ipaddr.parseCIDR('127.128.0.0/9');

export function isSandboxAddress(text: string): boolean {
  const address = parseAddress(text);
  return address !== undefined && inRange(address, SANDBOX_LOOPBACKS);
}

/** A URL's host without the brackets of IPv6. */
export const bareHost = (url: URL): string => url.hostname.replace(/^\[(.*)\]$/, '$1');
