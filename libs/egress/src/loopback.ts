import { bareHost, classifyAddress } from './address-classifier.ts';

export const isLoopback = (url: URL): boolean =>
  url.hostname === 'localhost' || classifyAddress(bareHost(url)) === 'loopback';

/** Encrypted, or never on a network. */
export const isSafeFromOnlookers = (url: URL): boolean =>
  url.protocol === 'https:' || isLoopback(url);
