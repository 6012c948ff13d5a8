import { readFile } from 'node:fs/promises';
import type { IssuerConfig } from '#config';
import { Egress, isSafeFromOnlookers } from '#egress';

/** The master chose the issuer, and a company's own is often private. Link-local stays closed. */
const PRIVATE_NETWORKS = [
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '::1/128',
  'fc00::/7',
];
const LIMITS = { timeoutMs: 5_000, bytesMax: 1024 * 1024, redirectsMax: 0 };

/** A `fetch` for one issuer. Its CA's file is read each time, since a cluster replaces it. */
export const fetchFor =
  ({ ca, ca_file }: IssuerConfig) =>
  async (url: string, init?: RequestInit): Promise<Response> => {
    if (!isSafeFromOnlookers(new URL(url))) throw new Error(`${url} is not https`);
    const trusted = ca_file ? await readFile(ca_file, 'utf8') : ca;
    return new Egress({ allowPrivate: PRIVATE_NETWORKS, ca: trusted }).fetchWith(LIMITS)(url, init);
  };
