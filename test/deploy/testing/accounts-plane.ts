import path from 'node:path';
import { type ConnectionOptions, connect as connectNats } from 'nats';
import { connect } from '#client';
import { CLI, eventually, onDatabase, startServers } from '#testing';
import { type Manifests, render } from './chart.ts';
import { environmentOf, initialise, serve, writeFiles } from './local-pods.ts';
import { type Cleanup, freePorts, run, SERVICES, startDaemon } from './programs.ts';

async function startChartNats(
  chart: Manifests,
  folder: string,
  programs: string,
  cleanup: Cleanup,
) {
  const [port] = await freePorts(1);
  await initialise(chart, 'nats', folder);
  const env = await environmentOf(chart, 'nats', folder);
  const flags = chart
    .pod('nats')
    .spec.containers[0].args.filter((flag: string) => !flag.startsWith('--http_port'))
    .map((flag: string) => flag.replace('=/', `=${folder}/nats/`));
  const server = startDaemon(
    `${programs}/nats-server`,
    [...flags, '--addr=127.0.0.1', `--port=${port}`],
    env,
  );
  cleanup.add(() => server.stop());
  await server.prints('Server is ready');
  return { url: `nats://127.0.0.1:${port}`, log: server.output };
}

export type AccountsPlane = Awaited<ReturnType<typeof startAccountsPlane>>;

/** The chart's NATS server, and services in this process, each with its pod's logins. */
export async function startAccountsPlane(
  values: object,
  { natsFolder, services = SERVICES }: { natsFolder: string; services?: string[] },
  cleanup: Cleanup,
) {
  const [chart, servers] = await Promise.all([render(values), startServers()]);
  cleanup.add(() => servers.stop());
  const folder = path.join(servers.folder, 'pods');
  const nats = await startChartNats(chart, folder, natsFolder, cleanup);
  await onDatabase(servers.superuserUrl, 'ALTER ROLE toolplane CREATEROLE');
  const { host } = new URL(servers.databaseUrl);
  async function environment(name: string) {
    const env = await environmentOf(chart, name, folder);
    const url = env.TOOLPLANE_DATABASE_URL?.replace('toolplane-postgres:5432', host) ?? '';
    return { ...env, TOOLPLANE_NATS_URL: nats.url, TOOLPLANE_DATABASE_URL: url };
  }
  async function start(name: string) {
    await initialise(chart, name, folder, { TOOLPLANE_DATABASE_URL: servers.databaseUrl });
    return serve(name, await environment(name), cleanup);
  }
  await start('policy');
  let [gateway] = await Promise.all(services.filter((name) => name !== 'policy').map(start));

  const secrets = chart.secret('toolplane-secrets');
  const env = { TOOLPLANE_URL: gateway!.httpUrl!, TOOLPLANE_KEY: secrets['master-keys']! };
  const cli = async (...words: string[]) =>
    JSON.parse((await run(process.execPath, [CLI, ...words, '--json'], { env })).stdout);
  await writeFiles(folder, chart.secret('toolplane-configure'));
  await eventually(() => cli('apply', '--file', path.join(folder, 'toolplane.yaml')));

  async function admin(method: string, route: string, body?: object) {
    const json = body && { 'content-type': 'application/json' };
    const headers = { authorization: `Bearer ${env.TOOLPLANE_KEY}`, ...json };
    const request = { method, headers, body: JSON.stringify(body) };
    const response = await fetch(`${env.TOOLPLANE_URL}/v1/admin${route}`, request);
    if (!response.ok) throw new Error(await response.text());
    return response.json().catch(() => undefined);
  }

  async function replaceGateway() {
    await gateway!.stop();
    gateway = await serve('tool-gateway', await environment('tool-gateway'), cleanup);
    env.TOOLPLANE_URL = gateway.httpUrl!;
  }

  async function logIn(user: string, options: ConnectionOptions = {}) {
    const pass = secrets[`nats-${user}`];
    const connection = await connectNats({ servers: nats.url, user, pass, ...options });
    cleanup.add(() => connection.close());
    return connection;
  }

  /** An agent loop in the tenant's own account. */
  async function loopOf(tenant: string) {
    const { key } = await cli('keys', 'create', 'loop', `--tenant=${tenant}`);
    const connection = await logIn(`tenant-${tenant}`);
    const client = await connect({ key, nats: connection });
    cleanup.add(() => client.close());
    return { client, connection };
  }

  return {
    natsUrl: nats.url,
    natsLog: nats.log,
    servers,
    environment,
    replaceGateway,
    cli,
    admin,
    logIn,
    loopOf,
  };
}
