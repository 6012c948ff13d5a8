import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { connect, headers } from 'nats';
import { Bus } from '#bus';
import { SERVICE_NAMES } from '#contracts';
import { Database } from '#event-store';
import { ServiceSettings } from '#service';
import { prepareInstallation } from '#services/policy';
import { startServers } from '#testing';
import { startLossyProxy } from '../support/lossy-proxy.ts';
import { mountDisks } from './disks.ts';
import { Member } from './member.ts';

const REPLY_MS_MAX = 5_000;
const ADMIN_MS_MAX = 30_000;
/** Dealt to the processes in turn, so that hardly two agree on the time of day. */
const SKEWS_MS = [45_000, -45_000, 0, 7_200_000, -7_200_000];

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** NATS, Postgres, and each service in a process of its own, unless `replicas` says how many. */
export async function startCluster(config: object, replicas: Record<string, number>) {
  const stops: (() => unknown)[] = [];
  const stop = async () => {
    for (const step of stops.splice(0).reverse()) await step();
  };
  try {
    return { ...(await assemble(config, replicas, stops)), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function assemble(
  config: object,
  replicas: Record<string, number>,
  stops: (() => unknown)[],
) {
  const disks = await mountDisks(stops);
  const servers = await startServers({
    nats: disks?.nats.folder,
    postgres: disks?.postgres.folder,
  });
  stops.push(() => servers.stop());
  // The run's own line, which no fault cuts.
  const line = await startLossyProxy(servers.databaseUrl);
  stops.push(line.stop);
  const secret = randomBytes(32).toString('hex');
  const masterKey = randomBytes(32).toString('hex');
  const env = {
    PATH: process.env.PATH,
    TOOLPLANE_NATS_URL: servers.nats.url,
    TOOLPLANE_NATS_USER: servers.nats.service.user,
    TOOLPLANE_NATS_PASSWORD: servers.nats.service.password,
    TOOLPLANE_DATABASE_URL: line.url,
    TOOLPLANE_WORKSPACE_ROOT: path.join(disks?.workspaces.folder ?? servers.folder, 'workspaces'),
    TOOLPLANE_MASTER_KEYS: masterKey,
    TOOLPLANE_ENCRYPTION_KEYS: secret,
    TOOLPLANE_HTTP_PORT: '0',
    TOOLPLANE_DRAIN_MS: '3000',
  };
  const direct = { ...env, TOOLPLANE_DATABASE_URL: servers.databaseUrl };
  const members: Member[] = [];
  for (const service of SERVICE_NAMES) {
    const count = replicas[service] ?? 1;
    for (let number = 1; number <= count; number += 1) {
      const name = count > 1 ? `${service} ${number}` : service;
      const skewMs = SKEWS_MS[members.length % SKEWS_MS.length]!;
      members.push(await Member.wire(name, service, direct, skewMs));
    }
  }
  stops.push(...members.map((member) => () => member.dispose()));
  await Promise.all(members.map((member) => member.start()));

  const settings = new ServiceSettings(env);
  const bus = await Bus.connect('test', settings.nats);
  stops.push(() => bus.close());
  const source = { document: config as Record<string, unknown>, origins: {} };
  const { tenants: keys } = await prepareInstallation(bus, { source, secret });
  const database = await Database.open(settings.database);
  stops.push(() => database.close());
  const { user, password: pass } = servers.nats.client;
  const patience = { maxReconnectAttempts: -1, reconnectTimeWait: 100, noAsyncTraces: true };
  const nats = await connect({ servers: servers.nats.url, user, pass, ...patience });
  stops.push(() => nats.close());

  /** Silence is an answer like any other here, so it is given as an error. */
  async function ask(tenant: string, subject: string, body: object, timeout = REPLY_MS_MAX) {
    const options = { headers: headers(), timeout };
    options.headers.set('Authorization', `Bearer ${keys[tenant]!.api_key}`);
    return nats
      .request(`toolplane.v1.${subject}`, JSON.stringify(body), options)
      .then((reply): any => reply.json(), silence);
  }

  const gateways = members.filter(({ service }) => service === 'tool-gateway');
  let turns = 0;
  /** Asks the gateways in turn, as a load balancer would. */
  async function admin(tenant: string, route: string, body?: object): Promise<any> {
    const { httpUrl } = gateways[turns++ % gateways.length]!;
    if (!httpUrl) return silence();
    return fetch(`${httpUrl}/v1/admin/tenants/${tenant}/${route}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${masterKey}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(ADMIN_MS_MAX),
    })
      .then((response) => response.json())
      .catch(silence);
  }

  /** What a name or a floating address does after a failover. */
  function followPostgres() {
    for (const { redirect } of [line, ...members.map(({ lines }) => lines.postgres)])
      redirect(servers.databaseUrl);
  }

  return { servers, disks, env, members, gateways, bus, database, ask, admin, followPostgres };
}

const silence = () => ({ error: { code: 'silence' } });
