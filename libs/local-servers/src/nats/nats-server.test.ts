import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import { type Servers, startServers } from '#testing';
import { startNats } from './nats-server.ts';

const patient = { timeout: 30_000 };
let servers: Servers;
let service: NatsConnection;
let client: NatsConnection;

const logIn = ({ user, password }: { user: string; password: string }) =>
  connect({ servers: servers.nats.url, user, pass: password, reconnect: false });

async function answer(connection: NatsConnection, subject: string, reply: string) {
  connection.subscribe(subject, { callback: (_error, message) => void message.respond(reply) });
  await connection.flush();
}

beforeAll(async () => {
  servers = await startServers();
  service = await logIn(servers.nats.service);
  client = await logIn(servers.nats.client);
});
afterAll(async () => {
  await Promise.all([service.close(), client.close()]);
  await servers.stop();
});

it("carries a client's request to the services, and the reply back", async () => {
  await answer(service, 'toolplane.v1.tools.list', 'listed');
  expect((await client.request('toolplane.v1.tools.list', '', patient)).string()).toBe('listed');
});

it("carries a service's request to a client's hook, and the reply back", async () => {
  await answer(client, 'toolplane.hooks.acme.before', 'fine');
  expect((await service.request('toolplane.hooks.acme.before', '', patient)).string()).toBe('fine');
});

it('shows events to clients', async () => {
  const events = client.subscribe('toolplane.events.acme.>', { max: 1 });
  await client.flush();
  service.publish('toolplane.events.acme.call.finished', 'done');
  const { value } = await events[Symbol.asyncIterator]().next();
  expect(value.string()).toBe('done');
});

it.each(['toolplane.internal.v1.x', 'toolplane.events.a.b.c', 'toolplane.hooks.a', '$JS.API.INFO'])(
  'refuses a client that publishes to %s',
  (subject) => expect(client.request(subject, '', patient)).rejects.toThrow(/permissions/i),
);

it.each(['toolplane.v1.>', '>'])('refuses a client that subscribes to %s', (subject) =>
  expect(client.subscribe(subject)[Symbol.asyncIterator]().next()).rejects.toThrow(/permissions/i),
);

it("refuses the client's password for the services' account", () =>
  expect(logIn({ ...servers.nats.client, user: servers.nats.service.user })).rejects.toThrow(
    /authorization/i,
  ));

it('names a busy port, or leaves it when allowed to', async () => {
  const options = { folder: `${servers.folder}/second`, port: servers.nats.port, secret: 'other' };
  await expect(startNats(options)).rejects.toThrow(`port ${servers.nats.port}: it is in use`);
  const second = await startNats({ ...options, anyPortIfBusy: true });
  await second.stop();
  expect(second.port).not.toBe(servers.nats.port);
  expect(second.client.password).not.toBe(servers.nats.client.password);
});

it('lets a tenant answer only its own hooks, through a reload, and log in after a restart', async () => {
  const options = { folder: `${servers.folder}/tenants`, secret: 'third' };
  const named = (...names: string[]) => names.map((name) => ({ name, seed: name }));
  let nats = await startNats(options);
  const enter = ({ user, password }) =>
    connect({ servers: nats.url, user, pass: password, reconnect: false });
  try {
    const login = (await nats.admit(named('acme', 'SERVICES'))).get('acme')!;
    const [services, acme] = [await enter(nats.service), await enter(login)];
    const hook = acme.subscribe('toolplane.hooks.acme.review')[Symbol.asyncIterator]();
    await acme.flush();
    const asking = services.request('toolplane.hooks.acme.review', '', patient);
    const { value: question } = await hook.next();
    await nats.admit(named('acme', 'globex'));
    question.respond('fine');
    expect((await asking).string()).toBe('fine');
    for (const subject of ['toolplane.hooks.globex.>', 'toolplane.hooks.>', 'toolplane.events.>'])
      await expect(acme.subscribe(subject)[Symbol.asyncIterator]().next()).rejects.toThrow(
        /permissions/i,
      );

    await nats.stop();
    nats = await startNats(options);
    await (await enter(login)).close();
  } finally {
    await nats.stop();
  }
});

it('keeps streams through a restart, unless wiped', async () => {
  async function streamsAfterRestart(wipe: boolean) {
    await servers.restartNats({ wipe });
    service = await logIn(servers.nats.service);
    return (await jetstreamManager(service, patient)).streams.names().next();
  }
  await (await jetstreamManager(service, patient)).streams.add({ name: 'KEPT' });
  expect(await streamsAfterRestart(false)).toEqual(['KEPT']);
  expect(await streamsAfterRestart(true)).toEqual([]);
});
