import { type Budget, type Money, moneyOf, showMoney } from '#config';
import type { Sql, Transaction } from '#event-store';
import { type Account, keyOf, renewalOf, type Spender } from './budget.rules.ts';

const PERIODS = ['day', 'month'] as const;
const HOLDERS = ['tenant', 'agent', 'user'] as const;
const ABANDONED_PER_ROUND_MAX = 500;

export interface Reservation extends Spender {
  id: string;
  recordId: string;
  amount: Money;
}

type Place = Pick<Account, 'per' | 'period' | 'key'>;

interface Row extends Place {
  spent: string;
  reserved: string;
  exhausted: string | null;
}

const RESERVED = `
  reserved AS MATERIALIZED (
    SELECT holder.per, holder.key, sum(amount) AS amount FROM gateway.budget_reservations,
      LATERAL (VALUES ('tenant', ''), ('agent', agent_id), ('user', person)) AS holder(per, key)
    WHERE tenant = $1 GROUP BY 1, 2)`;

const LOAD_SQL = `
  WITH ${RESERVED}
  SELECT per, period, key, coalesce(spent, 0) AS spent, coalesce(amount, 0) AS reserved, exhausted
  FROM json_to_recordset($2) AS asked(renews_at timestamptz, period text, per text, key text)
  LEFT JOIN reserved USING (per, key) LEFT JOIN LATERAL (
    SELECT spent, exhausted FROM gateway.budget_accounts
    WHERE tenant = $1 AND renews_at = asked.renews_at AND period = asked.period
      AND per = asked.per AND key = asked.key LIMIT 1) AS account ON true`;

const LARGEST_SQL = `
  WITH ${RESERVED}
  SELECT $4 AS per, $3 AS period, key, coalesce(spent, 0) AS spent,
    coalesce(amount, 0) AS reserved, exhausted
  FROM (SELECT * FROM gateway.budget_accounts
    WHERE tenant = $1 AND renews_at = $2 AND period = $3 AND per = $4) AS account
  FULL JOIN (SELECT * FROM reserved WHERE per = $4) AS held USING (key)
  ORDER BY 4 DESC, key LIMIT $5`;

const SAVE_SQL = `
  WITH reserved AS (
    INSERT INTO gateway.budget_reservations SELECT $1, * FROM json_to_recordset($3)
      AS made(id text, "recordId" text, "agentId" text, person text, amount numeric))
  INSERT INTO gateway.budget_accounts SELECT $1, * FROM json_to_recordset($2) AS changed(
    renews_at timestamptz, period text, per text, key text, spent numeric, exhausted numeric)
  ON CONFLICT (tenant, renews_at, period, per, key) DO UPDATE
  SET spent = excluded.spent, exhausted = excluded.exhausted`;

/** A living gateway settles within moments of an outcome, and records a start within minutes. */
const ABANDONED_SQL = `
  SELECT tenant, id, coalesce(ending.data::json->>'cost', '0') AS cost
  FROM gateway.budget_reservations AS reservation LEFT JOIN LATERAL (
    SELECT data FROM gateway.call_events
    WHERE stream_id = reservation.record_id AND outcome IS NOT NULL LIMIT 1) AS ending ON true
  WHERE at < now() - CASE WHEN ending.data IS NULL THEN interval '5 min' ELSE interval '2 s' END
    AND NOT EXISTS (
      SELECT FROM gateway.open_calls WHERE record_id = reservation.record_id AND owner IS NOT NULL)
  LIMIT $1`;

const nameOf = ({ per, period, key }: Place): string => `${per} ${period} ${key}`;

const placesOf = (spender: Spender): Place[] =>
  HOLDERS.flatMap((per) => PERIODS.map((period) => ({ per, period, key: keyOf(per, spender) })));

const accountOf = ({ spent, reserved, exhausted, ...place }: Row): Account => ({
  ...place,
  spent: moneyOf(spent),
  reserved: moneyOf(reserved),
  exhausted: exhausted === null ? undefined : moneyOf(exhausted),
});

const toJson = (rows: object[]): string =>
  JSON.stringify(rows, (_key, value: unknown) =>
    typeof value === 'bigint' ? showMoney(value) : value,
  );

export const lockBudgets = (tx: Transaction, tenant: string): Promise<unknown> =>
  tx.lock(`budgets of ${tenant}`);

/** Some of a tenant's accounts, between reading and writing them under the tenant's lock. */
export class BudgetAccounts {
  readonly changed = new Set<Account>();
  private readonly accounts = new Map<string, Account>();
  private readonly reservations: Reservation[] = [];

  constructor(
    private readonly sql: Sql,
    private readonly tenant: string,
    private readonly now: Date,
  ) {}

  /** Returns whose each reservation was. One that has been released before is missing. */
  async release(ids: string[]): Promise<Map<string, Spender>> {
    if (ids.length === 0) return new Map();
    const rows = await this.sql.query<Spender & { id: string }>(
      `DELETE FROM gateway.budget_reservations WHERE tenant = $1 AND id = ANY($2)
       RETURNING id, agent_id AS "agentId", person`,
      [this.tenant, ids],
    );
    return new Map(rows.map((row) => [row.id, row]));
  }

  async load(spenders: Spender[]): Promise<void> {
    const places = new Map(spenders.flatMap(placesOf).map((place) => [nameOf(place), place]));
    const values = [this.tenant, this.dated(places.values())];
    for (const row of await this.sql.query<Row>(LOAD_SQL, values, 'load_accounts')) {
      this.accounts.set(nameOf(row), accountOf(row));
    }
  }

  of({ per, period }: Pick<Budget, 'per' | 'period'>, spender: Spender): Account {
    return this.accounts.get(nameOf({ per, period, key: keyOf(per, spender) })) as Account;
  }

  spend(spender: Spender, cost: Money): void {
    if (cost === 0n) return;
    for (const account of placesOf(spender).map((place) => this.of(place, spender))) {
      account.spent += cost;
      this.changed.add(account);
    }
  }

  reserve(reservation: Reservation): void {
    this.reservations.push(reservation);
    for (const place of placesOf(reservation)) {
      this.of(place, reservation).reserved += reservation.amount;
    }
  }

  exhaust(account: Account, amount: Money): void {
    if (amount <= (account.exhausted ?? -1n)) return;
    account.exhausted = amount;
    this.changed.add(account);
  }

  async save(): Promise<void> {
    if (this.changed.size === 0 && this.reservations.length === 0) return;
    const values = [this.tenant, this.dated(this.changed), toJson(this.reservations)];
    await this.sql.query(SAVE_SQL, values, 'save_accounts');
  }

  async largest({ per, period }: Budget, limit: number): Promise<Account[]> {
    const values = [this.tenant, renewalOf(period, this.now), period, per, limit];
    return (await this.sql.query<Row>(LARGEST_SQL, values)).map(accountOf);
  }

  private dated(places: Iterable<Place>): string {
    return toJson(
      [...places].map((place) => ({ ...place, renews_at: renewalOf(place.period, this.now) })),
    );
  }
}

/** The reservations that nobody will settle, each with what the journal says that its call cost. */
export const abandonedReservations = (
  sql: Sql,
): Promise<{ tenant: string; id: string; cost: string }[]> =>
  sql.query(ABANDONED_SQL, [ABANDONED_PER_ROUND_MAX]);

/** The tenants that have spent or been refused anything of late. */
export async function spendingTenants(sql: Sql): Promise<Set<string>> {
  const rows = await sql.query<{ tenant: string }>(
    'SELECT DISTINCT tenant FROM gateway.budget_accounts',
  );
  return new Set(rows.map(({ tenant }) => tenant));
}

export async function pruneBudgetAccounts(sql: Sql): Promise<void> {
  await sql.query(`DELETE FROM gateway.budget_accounts WHERE renews_at < now() - interval '1 day'`);
}
