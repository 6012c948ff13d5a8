import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { Bus } from '#bus';
import { SERVICE_NAMES } from '#contracts';
import { startNats, startPostgres } from '#local-servers';
import { ServiceSettings } from '#service';
import { prepareInstallation } from '#services/policy';
import { atEnd, CLI, connectCaller, scratchFolder, startNode } from './local-plane.mjs';

const HTTP_URL = /"http_url":"([^"]+)"/;

async function serve(name, env) {
  const { child } = startNode([CLI, 'serve', name], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  await new Promise((resolve, reject) => {
    child.stderr.on('data', (text) => HTTP_URL.test((log += text)) && resolve());
    child.once('exit', () => reject(new Error(`${name} did not start:\n${log}`)));
  });
  child.stderr.removeAllListeners('data').resume();
  return { pid: child.pid, httpUrl: HTTP_URL.exec(log)[1] };
}

const residentMb = (pid) => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;

const cpuSeconds = (pid) =>
  String(execFileSync('ps', ['-o', 'time=', '-p', String(pid)]))
    .split(':')
    .reduce((sum, part) => sum * 60 + Number(part), 0);

/** Runs the seven services as a process each, as a cluster does. */
export async function startSeparatePlane(document, moreEnv = {}) {
  const folder = scratchFolder();
  const nats = await startNats({ folder, secret: randomBytes(32) });
  atEnd(() => nats.stop());
  const postgres = await startPostgres({ folder });
  atEnd(() => postgres.stop());
  const secret = randomBytes(32).toString('hex');
  const env = {
    PATH: process.env.PATH,
    TOOLPLANE_NATS_URL: nats.url,
    TOOLPLANE_NATS_USER: nats.service.user,
    TOOLPLANE_NATS_PASSWORD: nats.service.password,
    TOOLPLANE_DATABASE_URL: postgres.url,
    TOOLPLANE_WORKSPACE_ROOT: path.join(folder, 'workspaces'),
    TOOLPLANE_MASTER_KEYS: randomBytes(32).toString('hex'),
    TOOLPLANE_ENCRYPTION_KEYS: secret,
    TOOLPLANE_HTTP_PORT: '0',
    ...moreEnv,
  };
  const running = new Map([['policy', await serve('policy', env)]]);
  const bus = await Bus.connect('bench', new ServiceSettings(env).nats);
  const { tenants } = await prepareInstallation(bus, { source: { document, origins: {} }, secret });
  await bus.close();
  for (const name of SERVICE_NAMES)
    if (!running.has(name)) running.set(name, await serve(name, env));
  return {
    env,
    httpUrl: running.get('tool-gateway').httpUrl,
    call: (await connectCaller({ url: nats.url, ...nats.client }))(tenants.bench.api_key),
    cpuSeconds: (name) => cpuSeconds(running.get(name).pid),
    memoryMb: () => new Map([...running].map(([name, { pid }]) => [name, residentMb(pid)])),
  };
}
