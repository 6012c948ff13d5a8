import { holdsLargeNumber, type JsonObject } from '#contracts';

interface LargeInteger {
  holder: JsonObject;
  key: string;
  /** Dotted, from the top of the arguments. */
  path: string;
  value: bigint;
}

const magnitudeOf = ({ value }: LargeInteger): bigint => (value < 0n ? -value : value);

export function largeIntegersIn(args: JsonObject): LargeInteger[] {
  const found: LargeInteger[] = [];
  const open = holdsLargeNumber(args) ? [{ holder: args, prefix: '' }] : [];
  for (const { holder, prefix } of open) {
    for (const [key, value] of Object.entries(holder)) {
      if (typeof value === 'bigint') found.push({ holder, key, path: prefix + key, value });
      else if (typeof value === 'object' && value !== null) {
        open.push({ holder: value as JsonObject, prefix: `${prefix}${key}.` });
      }
    }
  }
  return found;
}

/**
 * Ajv knows no bigint, so for the time of a check a nearby number stands in for each. Integers that
 * differ get numbers that differ, or a list of neighbouring ids would fail `uniqueItems`.
 */
export function withStandIns(args: JsonObject, check: () => boolean): boolean {
  const integers = largeIntegersIn(args).sort((a, b) => Number(magnitudeOf(b) - magnitudeOf(a)));
  let last = { magnitude: 0n, standIn: Number.MAX_VALUE };
  for (const integer of integers) {
    const magnitude = magnitudeOf(integer);
    if (magnitude !== last.magnitude) {
      const standIn = Math.min(Number(magnitude), last.standIn * (1 - Number.EPSILON));
      last = { magnitude, standIn };
    }
    integer.holder[integer.key] = integer.value < 0n ? -last.standIn : last.standIn;
  }
  try {
    return check();
  } finally {
    for (const { holder, key, value } of integers) holder[key] = value;
  }
}
