import pg from 'pg';

/** One statement, under the URL's own login. */
export async function onDatabase(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}
