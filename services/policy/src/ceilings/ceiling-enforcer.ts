import { describeProblem, same, showPath, withValue, type Origins } from '#config';
import { Fault, type ConfigChange, type JsonObject } from '#contracts';
import type { Sql } from '#event-store';
import type { ConfigStore } from '../configuration/config-store.ts';
import { snapshotOf } from '../configuration/review.ts';
import { eventAt, REVISION, type Position } from '../configuration/revisions.ts';
import { partOf, pathOfScope } from '../configuration/scope.ts';
import { lastRemoval } from '../removals/removals.ts';
import { breachesOf, loosenings } from './breaches.ts';
import { ceilingsAfter, writtenIn, type Ceilings, type Written } from './ceilings.ts';

/** A change, as two whole files. */
interface Change {
  before: JsonObject;
  after: JsonObject;
}

export interface Held {
  after: JsonObject;
  ceilings: Ceilings;
  /** The ceilings that moved though no value did. */
  adopted: ConfigChange[];
}

/** Keeps each tenant under what a master key wrote for it. */
export class CeilingEnforcer {
  constructor(private readonly store: ConfigStore) {}

  /** Throws for an administrator's change that lifts a ceiling. */
  async guard(sql: Sql, tenant: string, change: Change, origins: Origins): Promise<Held> {
    const ceilings = await this.ceilingsOf(sql, tenant);
    const [before, after] = [snapshotOf(change.before, tenant), snapshotOf(change.after, tenant)];
    const lines = loosenings(before, after, ceilings).map((each) => describeProblem(each, origins));
    if (lines.length > 0) throw new Fault('denied', lines.join('\n'));
    return { after: change.after, ceilings, adopted: [] };
  }

  /** Takes a master's change as the new ceilings, and lowers whatever is left above them. */
  async impose(sql: Sql, tenant: string, change: Change, stated: JsonObject): Promise<Held> {
    const writtenOf = (file: JsonObject): Written => writtenIn(partOf(file, tenant));
    const [before, after] = [writtenOf(change.before), writtenOf(change.after)];
    const altered = ceilingsAfter(await this.ceilingsOf(sql, tenant), before, after);
    const ceilings = ceilingsAfter(altered, after, after, writtenOf(stated));
    const adopted = Object.entries(ceilings)
      .filter(([key, value]) => !same(value, altered[key]))
      .map(([key, value]) => ({
        path: showPath([...pathOfScope(tenant), 'ceilings', ...pathOfKey(key)]),
        action: key in altered ? 'changed' : 'added',
        before: altered[key],
        after: value,
      }));
    const lowered = [...breachesOf(snapshotOf(change.after, tenant), ceilings)].reduce(
      (file, { path, remedy }) => withValue(file, [...pathOfScope(tenant), ...path], remedy),
      change.after,
    );
    return { after: lowered, ceilings, adopted };
  }

  /** A change records its ceilings. For those that did not, they follow from who wrote what. */
  private async ceilingsOf(sql: Sql, tenant: string): Promise<Ceilings> {
    const newestFirst = await sql.query<Position>(
      `SELECT tenant, version FROM policy.events
       WHERE tenant = $1 AND type = 'config.changed' AND ${REVISION} > $2 ORDER BY version DESC`,
      [tenant, await lastRemoval(sql, tenant)],
    );
    let known: { ceilings: Ceilings; written: Written } = { ceilings: {}, written: new Map() };
    const since: { written: Written; isMasters: boolean }[] = [];
    for (const position of newestFirst) {
      const { type, data, payload } = await eventAt(this.store, sql, position);
      if (type !== 'changed') continue;
      const written = writtenIn(payload.document);
      if (payload.ceilings) {
        known = { ceilings: payload.ceilings, written };
        break;
      }
      since.unshift({ written, isMasters: !data.key_id.startsWith('key_') });
    }
    for (const { written, isMasters } of since) {
      const { ceilings } = known;
      known = {
        ceilings: isMasters ? ceilingsAfter(ceilings, known.written, written) : ceilings,
        written,
      };
    }
    return known.ceilings;
  }
}

const pathOfKey = (key: string): string[] => key.split('/').slice(1).map(decodeURIComponent);
