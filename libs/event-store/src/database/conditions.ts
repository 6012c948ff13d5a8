import { type FindOperator, Raw } from 'typeorm';

/** The parameters of one statement share their names. */
let parameterCount = 0;

function condition<Value>(
  value: string,
  spell: (column: string, parameter: string) => string,
): FindOperator<Value> {
  const name = `condition${(parameterCount += 1)}`;
  return Raw((column) => spell(column, `:${name}`), { [name]: value });
}

/** Unlike `Like`, it gives no character of the prefix a meaning. */
export const startsWith = (prefix: string): FindOperator<string> =>
  condition(prefix, (column, parameter) => `starts_with(${column}, ${parameter})`);

/** By the database's clock. The age is an interval, such as `15 seconds`. */
export const olderThan = (age: string): FindOperator<Date> =>
  condition(age, (column, parameter) => `${column} < now() - CAST(${parameter} AS interval)`);
