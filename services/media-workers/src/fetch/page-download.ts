import type { z } from 'zod';
import { allowPrivateFor, type Snapshot } from '#config';
import { Fault, isFault } from '#contracts';
import { egressFor, type EgressRequest, type EgressStream } from '#egress';
import { checkDomain, type domainPolicy } from './domain-policy.ts';

const REDIRECTS_MAX = 5;
const HEADERS = {
  'user-agent': 'Mozilla/5.0 (compatible; Toolplane)',
  accept: 'text/html, application/xhtml+xml, */*;q=0.8',
};

/** Opens a URL that a model gave, under the domain policy and the egress guard. */
export function openUrl(
  url: string,
  snapshot: Snapshot,
  policy: z.output<typeof domainPolicy>,
  limits: Pick<EgressRequest, 'signal' | 'timeoutMs' | 'bytesMax'>,
): Promise<EgressStream> {
  return egressFor(allowPrivateFor(snapshot)).stream(url.trim(), {
    ...limits,
    headers: HEADERS,
    redirectsMax: REDIRECTS_MAX,
    checkUrl: (target) => checkDomain(policy, target),
  });
}

/** To a caller, `denied` is policy's verdict and `unavailable` is about Toolplane itself. */
export function asToolFailure(error: unknown): never {
  throw isFault(error, 'denied', 'unavailable') ? new Fault('tool_failed', error.message) : error;
}
