import type pg from 'pg';
import type {
  FindOptionsWhere,
  InsertResult,
  ObjectLiteral,
  QueryPartialEntity,
  QueryRunner,
  Repository as FullRepository,
  UpdateResult,
  UpsertOptions,
} from 'typeorm';

export type EntityClass<Row = object> = new () => Row;

type OneOrMore<Item> = Item | Item[];

/** The methods that are one statement. `save` and `remove` would begin transactions themselves. */
export interface Repository<Row extends ObjectLiteral> extends Pick<
  FullRepository<Row>,
  | 'find'
  | 'findBy'
  | 'findOne'
  | 'findOneBy'
  | 'existsBy'
  | 'countBy'
  | 'maximum'
  | 'sum'
  | 'delete'
  | 'createQueryBuilder'
  | 'metadata'
> {
  // TypeORM's own signatures look inside JSON columns, and admit no `unknown` there.
  insert(rows: OneOrMore<QueryPartialEntity<Row>>): Promise<InsertResult>;
  upsert(
    rows: OneOrMore<QueryPartialEntity<Row>>,
    key: string[] | UpsertOptions<Row>,
  ): Promise<InsertResult>;
  update(
    where: OneOrMore<FindOptionsWhere<Row>>,
    values: QueryPartialEntity<Row>,
  ): Promise<UpdateResult>;
  updateAll(values: QueryPartialEntity<Row>): Promise<UpdateResult>;
}

export const repositoryOn = <Row extends ObjectLiteral>(
  runner: QueryRunner,
  entity: EntityClass<Row>,
): Repository<Row> => runner.manager.getRepository(entity) as Repository<Row>;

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
