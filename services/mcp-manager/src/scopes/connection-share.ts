export interface Occupant {
  tenant: string;
  /** Calls that are using it or waiting for it. */
  callCount: number;
  lastUsedAtMs: number;
}

/**
 * Whether a tenant may open one more connection: at once, after an idle one has ended, or not yet.
 * A tenant has at most half of the places, and takes one only from a tenant that has more.
 */
export function findRoom<Held extends Occupant>(
  occupants: Held[],
  tenant: string,
  placeCount: number,
): 'free' | 'full' | Held {
  const counts = new Map<string, number>();
  for (const held of occupants) counts.set(held.tenant, (counts.get(held.tenant) ?? 0) + 1);
  const countOf = (name: string): number => counts.get(name) ?? 0;
  const hasShare = countOf(tenant) >= Math.ceil(placeCount / 2);
  if (!hasShare && occupants.length < placeCount) return 'free';

  const yields = (held: Held): boolean =>
    held.tenant === tenant || (!hasShare && countOf(held.tenant) > countOf(tenant));
  const [first] = occupants
    .filter((held) => held.callCount === 0 && yields(held))
    .sort(
      (one, other) =>
        countOf(other.tenant) - countOf(one.tenant) || one.lastUsedAtMs - other.lastUsedAtMs,
    );
  return first ?? 'full';
}
