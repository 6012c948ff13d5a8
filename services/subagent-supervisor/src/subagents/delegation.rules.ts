import type { LinkConfig, Snapshot } from '#config';
import { ok, refuse, type Result } from '#contracts';
import { isEnabled } from '../coordination/key-scope.ts';

const CHAIN_LENGTH_MAX = 8;

/** The agent that `agentId` may call over this link, if any. */
function reachedBy(
  { source, target, direction, status }: LinkConfig,
  agentId: string,
): string | undefined {
  if (status !== 'active') return undefined;
  if (source === agentId && direction !== 'inbound') return target;
  if (target === agentId && direction !== 'outbound') return source;
  return undefined;
}

export const linkBetween = (snapshot: Snapshot, from: string, to: string): LinkConfig | undefined =>
  snapshot.config.links.find((link) => reachedBy(link, from) === to);

/** `chain` is every agent that has delegated on the way here, and ends with the caller. */
export function routeDelegation(
  snapshot: Snapshot,
  chain: string[],
  to: string,
): Result<LinkConfig> {
  const from = chain.at(-1) ?? '';
  if (chain.includes(to)) {
    const cycle = [...chain, to].join(' > ');
    return refuse('denied', `That would be a delegation cycle (${cycle}). Do the work yourself.`);
  }
  const link = linkBetween(snapshot, from, to);
  if (!link) {
    const reachable = snapshot.config.links.flatMap(
      (candidate) => reachedBy(candidate, from) ?? [],
    );
    const choice = reachable.join(', ') || 'nobody';
    return refuse(
      'denied',
      `No active link lets ${from} delegate to ${to}. It may call: ${choice}.`,
    );
  }
  if (!isEnabled(snapshot, to)) return refuse('denied', `The agent ${to} is disabled.`);
  if (chain.length > CHAIN_LENGTH_MAX) {
    return refuse('denied', `Work is passed on at most ${CHAIN_LENGTH_MAX} times. Do it yourself.`);
  }
  return ok(link);
}
