import type pg from 'pg';
import type { ObjectLiteral, QueryRunner, Repository as FullRepository } from 'typeorm';

export type EntityClass<Row = object> = new () => Row;

/** The methods that are one statement. `save` and `remove` would begin transactions themselves. */
export type Repository<Row extends ObjectLiteral> = Pick<
  FullRepository<Row>,
  | 'find'
  | 'findBy'
  | 'findOne'
  | 'findOneBy'
  | 'existsBy'
  | 'countBy'
  | 'maximum'
  | 'sum'
  | 'insert'
  | 'upsert'
  | 'update'
  | 'updateAll'
  | 'delete'
  | 'createQueryBuilder'
>;

/**
 * Makes TypeORM's statements take the way of raw ones. Left to itself, it would put a connection
 * that timed out back in the pool, and copy a statement's values into errors, which get logged.
 */
export function sendThrough(
  runner: QueryRunner,
  send: (text: string, values?: unknown[]) => Promise<pg.QueryResult>,
): QueryRunner {
  const query = async (text: string, values?: unknown[], isStructured?: boolean) => {
    const { rows, rowCount } = await send(text, values);
    return isStructured ? { raw: rows, records: rows, affected: rowCount } : rows;
  };
  return Object.assign(runner, { query });
}
