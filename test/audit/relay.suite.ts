import { randomUUID } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { jetstreamManager } from '@nats-io/jetstream';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import { type CloudEvent, Database } from '#event-store';
import { CallRelay, JournalQuota, JournalWriter, newRecordId, recordIdAt, Sealer } from '#journal';
import { ServiceSettings } from '#service';
import { eventually, type Plane } from '#testing';
import { adminOf } from '../admin/admin.ts';
import { sealed } from './audit.ts';

export const RELAY_TENANTS = ['lanes', 'handed', 'slow', 'patient', 'leaver'];

const STREAM = 'TOOLPLANE_CALL';
const NO_LIMITS = { session: 'any', perSession: 0, perTenant: 0 };

const inLane = (lane: number): string =>
  newRecordId().replace(/(?<=^.{20})./, () => lane.toString(16));

export function describeRelay(planeOf: () => Plane) {
  const manager = () => jetstreamManager(planeOf().bus.connection, { checkAPI: false });

  /** `<record id> <version>` for each of the tenant's events in JetStream, in its order. */
  async function published(tenant: string): Promise<string[]> {
    const { streams } = await manager();
    const found: string[] = [];
    const next_by_subj = `toolplane.events.${tenant}.>`;
    for (let seq = 1; ;) {
      const message = await streams.getMessage(STREAM, { seq, next_by_subj } as never);
      if (!message) return found;
      const event = message.json<CloudEvent>();
      found.push(`${event.subject} ${event.streamversion}`);
      seq = message.seq + 1;
    }
  }

  async function stored(tenant: string): Promise<string[]> {
    const rows = await planeOf().database.query<{ key: string }>(
      `SELECT stream_id || ' ' || version AS key FROM gateway.call_events
       WHERE tenant = $1 ORDER BY stream_id, version`,
      [tenant],
    );
    return rows.map(({ key }) => key);
  }

  /** Sorting by record alone keeps each record's events in JetStream's order. */
  const expectAllInOrder = (tenant: string) =>
    eventually(async () => {
      const byRecord = (one, other) => one.slice(0, 36).localeCompare(other.slice(0, 36));
      const expected = (await stored(tenant)).toSorted(byRecord);
      expect((await published(tenant)).toSorted(byRecord)).toEqual(expected);
    });

  const reconnected = () =>
    eventually(async () => {
      const { nats, bus, gateway } = planeOf();
      await Promise.all([nats.rtt(), bus.connection.rtt(), gateway.get(ConfigCache).confirm()]);
    });

  /** The journal of one more gateway, whose relay has not started. */
  function replica(tenant: string) {
    const { gateway } = planeOf();
    const [database, settings] = [gateway.get(Database), gateway.get(ServiceSettings)];
    const sealer = new Sealer(gateway.get(ConfigCache));
    const relay = new CallRelay(database, gateway.get(Bus), settings, sealer);
    const writer = new JournalWriter(database, relay, gateway.get(JournalQuota));
    const streamOf = (recordId: string) => ({ recordId, tenant, person: '', traceparent: '' });
    const common = { tool: 'datetime', agent_id: 'a' };
    return {
      relay,
      async open(recordId: string) {
        const deadline = new Date(Date.now() + 3_600_000).toISOString();
        const data = { ...common, call_id: randomUUID(), deadline };
        const payload = { caller: { tenant, context: {} }, args: {}, steps: [] };
        await writer.open(streamOf(recordId), { type: 'held', data, payload } as never, NO_LIMITS);
      },
      note: (recordId: string) => writer.note(streamOf(recordId), '', 'seen', {}),
      close: (recordId: string) =>
        writer.close(
          streamOf(recordId),
          { ...common, outcome: 'ok', duration_ms: 0 } as never,
          {} as never,
        ),
    };
  }

  describe('replicas of the relay', () => {
    it('publish one lane while another is busy, and take over from one that stopped', async () => {
      const [busy, free] = [inLane(3), inLane(12)];
      const stopped = replica('lanes');
      await planeOf().database.transaction(async (tx) => {
        await tx.lock('lane 3 of gateway.call_events');
        await Promise.all([stopped.open(busy), stopped.open(free)]);
        await Promise.all([stopped.close(busy), stopped.close(free)]);
        await eventually(async () =>
          expect(await published('lanes')).toEqual([`${free} 1`, `${free} 2`]),
        );
        expect((await sealed(planeOf(), 'lanes')).counts.verified).toBe(4);
      });
      await expectAllInOrder('lanes');
    });

    it("lose nothing and keep each call's order, whichever of them wrote its events", async () => {
      const replicas = [replica('handed'), replica('handed'), replica('handed')];
      // The third writes and never relays, like one that dies after each commit.
      for (const { relay } of replicas.slice(0, 2)) relay.start();
      try {
        await Promise.all(
          Array.from({ length: 48 }, async (_, index) => {
            const at = (step: number) => replicas[(index + step) % replicas.length]!;
            const recordId = inLane(index % 16);
            await at(0).open(recordId);
            await at(1).note(recordId);
            await at(2).close(recordId);
          }),
        );
        await expectAllInOrder('handed');
      } finally {
        await Promise.all(replicas.map(({ relay }) => relay.stop()));
      }
      expect((await sealed(planeOf(), 'handed')).counts).toMatchObject({
        verified: 48 * 3,
        findings: 0,
      });
    });

    it('verify a seal that spans a minute, as that of a long call does', async () => {
      const ids = [recordIdAt(Date.now() - 60_000) + inLane(1).slice(13), inLane(1)];
      const journal = replica('slow');
      await Promise.all(ids.map((id) => journal.open(id)));
      await Promise.all(ids.map((id) => journal.close(id)));
      expect((await sealed(planeOf(), 'slow')).counts).toMatchObject({ verified: 4, findings: 0 });
      const sql =
        "SELECT FROM gateway.audit_seals WHERE tenant = 'slow' AND last_ms - first_ms > 5e4";
      expect(await planeOf().database.query(sql)).not.toEqual([]);
    });

    it("give all of one process's records one lane", async () => {
      const ids = Array.from({ length: 50 }, newRecordId);
      const sql = 'SELECT DISTINCT gateway.lane_of(id) FROM unnest($1::text[]) AS id';
      expect(await planeOf().database.query(sql, [ids])).toHaveLength(1);
    });
  });

  it('seals and removes a tenant while JetStream is down, and catches up afterwards', async () => {
    const plane = planeOf();
    await plane.as('leaver', 'a').call('datetime');
    await expectAllInOrder('leaver');

    await plane.servers.withoutJetStream(async () => {
      await reconnected();
      await expect(published('leaver')).rejects.toThrow(/not enabled/i);
      await Promise.all(['patient', 'leaver'].map((name) => plane.as(name, 'a').call('datetime')));
      expect((await sealed(plane, 'patient')).counts).toMatchObject({ verified: 2, findings: 0 });

      await adminOf(plane).remove('tenants/leaver');
      await eventually(async () =>
        expect(await plane.database.query('SELECT FROM policy.removal_parts')).toEqual([]),
      );
      expect(await stored('leaver')).toEqual([]);
      await plane.apply({ tenants: { leaver: { agents: { a: {} } } } });
      await plane.as('leaver', 'a').call('datetime');
      expect((await sealed(plane, 'leaver')).counts).toMatchObject({ verified: 2, findings: 0 });
    });

    await reconnected();
    // The name's first tenant has left nothing there, and its second has lost nothing.
    await expectAllInOrder('leaver');
    await expectAllInOrder('patient');
    await eventually(async () =>
      expect(await plane.database.query('SELECT FROM gateway.owed_purges')).toEqual([]),
    );
  });
}
