import { domainToASCII } from 'node:url';
import { type AddressRange, classifyAddress } from './address-classifier.ts';
import { inRange, parseAddress, parseRange } from './address-classifier.ts';

const canonicalName = (name: string): string => domainToASCII(name.trim()).replace(/\.+$/, '');

/** `*.example.com` covers subdomains at every depth, but not `example.com` itself. */
export function matchesDomain(host: string, pattern: string): boolean {
  const name = canonicalName(host);
  if (name === '') return false;
  if (!pattern.startsWith('*.')) return name === canonicalName(pattern);
  return name.endsWith(`.${canonicalName(pattern.slice(2))}`);
}

/** What may be reached: public addresses, and the names and ranges that the master allowed. */
export class Allowance {
  private readonly ranges: AddressRange[] = [];
  private readonly names: string[] = [];

  constructor(entries: readonly string[]) {
    for (const entry of entries) {
      const range = parseRange(entry.trim());
      if (range) this.ranges.push(range);
      else this.names.push(entry.trim());
    }
  }

  trustsName(host: string): boolean {
    return this.names.some((pattern) => matchesDomain(host, pattern));
  }

  permitsAddress(text: string): boolean {
    const address = parseAddress(text);
    if (!address) return false;
    return (
      classifyAddress(text) === 'public' || this.ranges.some((range) => inRange(address, range))
    );
  }
}
