/** An amount, counted in parts so small that a price per million units still divides into them. */
export type Money = bigint;

const SCALE = 18;
export const PRICE_DECIMALS_MAX = 12;
const ONE = 10n ** BigInt(SCALE);
const DECIMAL = /^(?=\.?\d)(\d{0,30})(?:\.(\d{0,30}))?(?:e([+-]?\d{1,2}))?$/i;

/** Reads `12`, `0.50`, `.5`, `1_000` or `1e-7` exactly. Undefined for anything else. */
export function readMoney(text: string, decimalsMax = SCALE): Money | undefined {
  const match = DECIMAL.exec(text.trim().replace(/(?<=\d)_(?=\d)/g, ''));
  if (!match) return undefined;
  const [, whole = '', fraction = '', exponent = '0'] = match;
  const shift = Number(exponent) - fraction.length;
  const digits = BigInt(whole + fraction) * 10n ** BigInt(Math.max(shift, 0));
  const divisor = 10n ** BigInt(Math.max(-shift, 0));
  const isExact = (digits * 10n ** BigInt(decimalsMax)) % divisor === 0n;
  return isExact ? (digits * ONE) / divisor : undefined;
}

/** For an amount that the schema or the database has vouched for. */
export function moneyOf(text: string): Money {
  const money = readMoney(text);
  if (money === undefined) throw new RangeError(`${text} is no amount of money.`);
  return money;
}

/** In decimal form, with no digit lost and none to spare. */
export function showMoney(money: Money): string {
  const fraction = (money % ONE).toString().padStart(SCALE, '0').replace(/0+$/, '');
  return fraction ? `${money / ONE}.${fraction}` : `${money / ONE}`;
}
