const AMOUNT = new Intl.NumberFormat('en', {
  minimumFractionDigits: 2,
  maximumFractionDigits: 4,
});
const TINY = new Intl.NumberFormat('en', { maximumSignificantDigits: 2 });

/** A decimal text is formatted as it is, with no detour through a float. A tiny cost is not 0.00. */
export function money(amount: string | number): string {
  const isTiny = Number(amount) > 0 && Number(amount) < 0.000_1;
  return (isTiny ? TINY : AMOUNT).format(amount as number);
}
