import { DatabaseFault, isBug, isFault, messageOf } from '#contracts';

/** SQLSTATE classes: connection, rollback, resources, lock timeout, shutdown, I/O, read-only. */
const PASSING = /^(08|40|53|55P03|57|58030|25006|25P03)/;
const SQL_STATE = /^[0-9][0-9A-Z]{4}$|^(P0|XX)\d{3}$/;

const codeOf = (error: unknown): string => (error as { code?: string }).code ?? '';

export const isDiskFull = (error: unknown): boolean => codeOf(error) === '53100';

export const isDeadlock = (error: unknown): boolean => codeOf(error) === '40P01';

/** Such as a new connection's failure to write its cache file to a full disk. */
const isBreakdown = (error: unknown): boolean =>
  codeOf(error) === 'XX000' && (error as { severity?: string }).severity !== 'ERROR';

/** A value that the driver cannot send, or the wrong number of them. */
const isMisuse = (error: unknown): boolean =>
  isBug(error) || messageOf(error).startsWith('bind message supplies');

/** An error that may pass becomes `unavailable`. Any other is a mistake, and stays as it is. */
export function translate(error: unknown): unknown {
  const code = codeOf(error);
  if (isFault(error) || isDeadlock(error) || isMisuse(error)) return error;
  if (SQL_STATE.test(code) && !PASSING.test(code) && !isBreakdown(error)) return error;
  return new DatabaseFault(`The database is unavailable: ${messageOf(error) || code}.`);
}
