import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { jetstreamManager } from '@nats-io/jetstream';
import { Bus } from '#bus';
import { Clock } from '#concurrency';
import { ok, refuse } from '#contracts';
import { eventually } from '../../../test/support/eventually.ts';
import { startLossyProxy } from '../../../test/support/lossy-proxy.ts';
import { startServers } from '../../../test/support/servers.ts';
import { Cipher, Database, EventConsumer, EventStore, migrate, Outbox, Relay } from './index.ts';

const seats = {
  streamType: 'room',
  initial: { taken: 0, notes: [] },
  decide: ({ note }, { taken }) =>
    taken < 3
      ? ok([{ type: 'seated', data: { seat: taken }, payload: { note } }])
      : refuse('conflict', 'Full.'),
  evolve: ({ taken, notes }, { payload }) => ({
    taken: taken + 1,
    notes: [...notes, payload?.note],
  }),
} as any;
const occupancy = {
  decider: seats,
  tables: ['hall.rooms'],
  async save(tx, { id }, { taken }) {
    await tx.query(
      'INSERT INTO hall.rooms VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET taken = $2',
      [id, taken],
    );
  },
};
const sql =
  'CREATE TABLE hall.rooms (id text PRIMARY KEY, taken int); CREATE TABLE hall.heard (id text)';
const schema = {
  name: 'hall',
  migrations: [{ name: 'CreateRooms', at: '2026-02-01T00:00:00Z', sql }],
  events: { streamTypes: ['room'], projections: [occupancy] },
};
const cipher = new Cipher(['a secret for this test']);
const store = new EventStore(schema, async () => cipher, new Clock());

let servers, database, settings, applied;
beforeAll(async () => {
  servers = await startServers();
  settings = { url: servers.databaseUrl, poolSize: 10, preparedStatements: true };
  applied = await Promise.all([1, 2, 3].map(() => migrate(settings, schema)));
  database = await Database.open(settings);
});
afterAll(async () => {
  await database?.close();
  await servers?.stop();
});

const room = (id, userId = 'u1') => ({ tenant: 'acme', id, userId });
const seat = (id, note = '', { on = database, userId = 'u1' } = {}) =>
  on.transaction((tx) => store.execute(tx, seats, room(id, userId), { note }));
const rooms = () => database.query('SELECT * FROM hall.rooms ORDER BY id');

describe('the event store', () => {
  it('migrates once however many start at once, and bounds statements', async () => {
    expect(applied.flat()).toEqual(['CreateEventTables', 'CreateOwedPurges', 'CreateRooms']);
    expect(await database.query('SHOW statement_timeout')).toEqual([{ statement_timeout: '30s' }]);
  });

  it('settles a race by the state that each command finds', async () => {
    const results = await Promise.all(Array.from({ length: 20 }, () => seat('race')));
    expect(results.filter((result) => result.ok)).toHaveLength(3);
    expect(await rooms()).toContainEqual({ id: 'race', taken: 3 });
  });

  it('refuses an append at a version that has passed', async () => {
    const stale = await store.load(database, seats, room('stale'));
    await seat('stale');
    const append = database.transaction((tx) =>
      store.append(tx, seats, room('stale'), stale, [{ type: 'seated', data: {} }]),
    );
    await expect(append).rejects.toMatchObject({ code: 'conflict' });
  });

  it('refuses to take a stream that exists for a new one, even before that is committed', async () => {
    const begin = (tx) => store.execute(tx, seats, room('twice'), {}, { isNew: true });
    const waiters = () =>
      database.query("SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted");
    let second: Promise<unknown> | undefined;
    await database.transaction(async (tx) => {
      await begin(tx);
      second = database.transaction(begin).catch((error) => error);
      await eventually(async () => expect(await waiters()).toHaveLength(1));
    });
    expect(await second).toMatchObject({ code: 'conflict' });
    await expect(database.transaction(begin)).rejects.toMatchObject({ code: 'conflict' });
    expect(await rooms()).toContainEqual({ id: 'twice', taken: 1 });
  });

  it('loads many streams in one statement, each once', async () => {
    for (const id of ['east', 'west', 'east']) await seat(id, id);
    const query = jest.fn(database.query.bind(database));
    const ids = ['west', 'east', 'nowhere', 'east'];
    const loaded = await store.loadAll({ query } as any, seats, 'acme', ids);
    expect(Object.fromEntries(loaded)).toEqual({
      east: { state: { taken: 2, notes: ['east', 'east'] }, version: 2 },
      west: { state: { taken: 1, notes: ['west'] }, version: 1 },
    });
    expect(query).toHaveBeenCalledTimes(1);
  });

  it('commits an event, its projection and its outbox mark together or not at all', async () => {
    const counts = () =>
      database.query(
        'SELECT (SELECT count(*) FROM hall.events) AS events, count(*) FROM hall.events_outbox',
      );
    const before = [await counts(), await rooms()];
    const failing = database.transaction(async (tx) => {
      await store.execute(tx, seats, room('undone'), {});
      throw new Error('changed my mind');
    });
    await expect(failing).rejects.toThrow('changed my mind');
    expect([await counts(), await rooms()]).toEqual(before);
  });

  it('keeps any text, encrypted, until its person is erased', async () => {
    await seat('private', 'allergic to nuts \0 \ud800', { userId: 'u2' });
    await seat('private', 'vegan');
    const notes = async () =>
      ((await store.load(database, seats, room('private'))).state as any).notes;
    expect(await notes()).toEqual(['allergic to nuts \0 \ud800', 'vegan']);
    expect(JSON.stringify(await database.query('SELECT * FROM hall.events'))).not.toMatch(
      /allergic|"u2"/,
    );
    expect(await database.transaction((tx) => store.erase(tx, 'acme', 'u2'))).toBe(1);
    expect(await notes()).toEqual([undefined, 'vegan']);
  });

  it('rebuilds its projections', async () => {
    await seat('rebuilt');
    const live = await rooms();
    await database.query(
      `UPDATE hall.rooms SET taken = 99; INSERT INTO hall.rooms VALUES ('stray', 1)`,
    );
    await database.transaction((tx) => store.rebuild(tx));
    expect(await rooms()).toEqual(live);
  });

  it('reads back a commit whose acknowledgement was lost', async () => {
    const proxy = await startLossyProxy(servers.databaseUrl);
    const lossy = await Database.open({ ...settings, url: proxy.url });
    proxy.loseAnswerTo('COMMIT');
    const result = await seat('lost', '', { on: lossy }).finally(() =>
      lossy.close().finally(proxy.stop),
    );
    expect([proxy.losses(), result.value.version]).toEqual([1, 1]);
    expect(await rooms()).toContainEqual({ id: 'lost', taken: 1 });
  });

  it.each([
    ['SELECT nothing', []],
    ['SELECT $1::int', [1, 2]],
    ['SELECT $1::json', [{ id: 1n }]],
  ])('does not take the mistake in %s for an outage', async (text, values) => {
    const error = await database.query(text, values).catch((thrown) => thrown);
    expect(error.name).toMatch(/^(error|TypeError)$/);
  });

  it('says that a commit is in doubt when it cannot be read back', async () => {
    const proxy = await startLossyProxy(servers.databaseUrl);
    const lossy = await Database.open({ ...settings, url: proxy.url });
    proxy.loseAnswerTo('COMMIT', { thenCut: true });
    const refusal = (id) => seat(id, '', { on: lossy }).catch((error) => error);
    const errors = [await refusal('doubted'), await refusal('never begun')];
    await lossy.close().finally(proxy.stop);
    expect(errors).toMatchObject([
      { code: 'unavailable', inDoubt: true },
      { code: 'unavailable', inDoubt: false },
    ]);
    expect(await rooms()).toContainEqual({ id: 'doubted', taken: 1 });
  });

  it('publishes every event, fills a wiped stream again, and has each handled once', async () => {
    await seat('a room, with "odd" text');
    const bus = await Bus.connect('hall', { url: servers.nats.url, ...servers.nats.service });
    const relay = new Relay(
      database,
      bus,
      new Outbox({ name: 'hall.events', streamTypes: ['room'] }),
    );
    let failures = 1;
    const consumer = new EventConsumer(database, bus, {
      name: 'listener',
      schema: 'hall',
      streamType: 'room',
      async handle(tx, event) {
        await tx.query('INSERT INTO hall.heard VALUES ($1)', [
          `${event.subject} ${event.streamversion}`,
        ]);
        if (failures-- > 0) throw new Error('not this time');
      },
    });
    const expectAllOnce = async () => {
      const stored = await database.query(
        `SELECT substr(stream_id, 11) || ' ' || version AS id FROM hall.events ORDER BY 1`,
      );
      const manager = await jetstreamManager(bus.connection);
      expect((await manager.streams.info('TOOLPLANE_ROOM')).state.messages).toBe(stored.length);
      expect(await manager.consumers.info('TOOLPLANE_ROOM', 'listener')).toMatchObject({
        num_pending: 0,
        num_ack_pending: 0,
      });
      expect(await database.query('SELECT id FROM hall.heard ORDER BY id COLLATE "C"')).toEqual(
        stored,
      );
    };
    try {
      relay.start();
      consumer.start();
      await eventually(expectAllOnce);
      await servers.restartNats({ wipe: true, meanwhile: () => seat('while it was down') });
      await eventually(expectAllOnce);
    } finally {
      await Promise.all([relay.stop(), consumer.stop()]);
      await bus.close();
    }
  });
});

describe('a cipher', () => {
  it('opens what an older key sealed, and only where it was sealed', () => {
    const sealed = cipher.seal('text', 'acme/one');
    expect(new Cipher(['a newer secret', 'a secret for this test']).open(sealed, 'acme/one')).toBe(
      'text',
    );
    expect(() => cipher.open(sealed, 'acme/two')).toThrow(/unable to authenticate/);
    expect(() => new Cipher(['another']).open(sealed, 'acme/one')).toThrow(
      /key \w{8}, which is missing/,
    );
  });
});
