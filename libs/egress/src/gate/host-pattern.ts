import { parseAddress } from '../address-classifier.ts';
import { matchesDomain } from '../allowance.ts';

/** A name, a `*.` pattern or an address, and perhaps the one port that it is for. */
export class HostPattern {
  private readonly host: string;
  private readonly address?: string;
  private readonly port?: number;

  constructor(entry: string) {
    const [, host = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
    this.host = host;
    this.address = parseAddress(host)?.toString();
    this.port = port === undefined ? undefined : Number(port);
  }

  /** Without a port, whether it covers the host on any. */
  covers(host: string, port?: number): boolean {
    if (port !== undefined && this.port !== undefined && port !== this.port) return false;
    const address = parseAddress(host)?.toString();
    return (address ?? this.address) ? address === this.address : matchesDomain(host, this.host);
  }
}
