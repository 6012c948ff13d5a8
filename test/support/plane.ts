import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import path from 'node:path';
import { connect, headers } from 'nats';
import { Bus } from '#bus';
import { Clock } from '#concurrency';
import { pack } from '#config';
import { ConfigCache } from '#config-cache';
import { Admin } from '#contracts';
import { Database } from '#event-store';
import {
  type RunningService,
  type ServiceDefinition,
  ServiceSettings,
  startService,
} from '#service';
import { policyService, prepareInstallation } from '#services/policy';
import { gatewayService } from '#services/tool-gateway';
import { eventually } from './eventually.ts';
import { type Servers, startServers } from './servers.ts';
import { CLI, spawnServiceProcess } from './service-process.ts';

export { CLI };

const MASTER = { kind: 'master', tenant: '', key_id: 'master', name: 'master' };
const REPLY_MS_MAX = 90_000;
const PING_MS_MAX = 500;

interface PlaneOptions {
  /** As in a configuration file. */
  config?: object;
  /** Started beside the policy service and the gateway. */
  services?: ServiceDefinition[];
  clock?: Clock;
  env?: Record<string, string>;
  /** In place of fresh ones. The plane stops them. */
  servers?: Servers;
}

/** A clock that a test moves forward. */
export class TestClock extends Clock {
  private aheadMs = 0;

  override now() {
    return new Date(Date.now() + this.aheadMs);
  }

  advance(ms: number) {
    this.aheadMs += ms;
  }
}

export type Plane = Awaited<ReturnType<typeof startPlane>>;

/** Real servers and real services in this process, called through the frozen `nats` 2.x client. */
export async function startPlane(options: PlaneOptions = {}) {
  const { config, services = [], clock, env: more, servers = await startServers() } = options;
  const secret = randomBytes(32).toString('hex');
  const masterKey = randomBytes(32).toString('hex');
  const env = {
    PATH: process.env.PATH,
    TOOLPLANE_NATS_URL: servers.nats.url,
    TOOLPLANE_NATS_USER: servers.nats.service.user,
    TOOLPLANE_NATS_PASSWORD: servers.nats.service.password,
    TOOLPLANE_DATABASE_URL: servers.databaseUrl,
    TOOLPLANE_WORKSPACE_ROOT: path.join(servers.folder, 'workspaces'),
    TOOLPLANE_MASTER_KEYS: masterKey,
    TOOLPLANE_ENCRYPTION_KEYS: secret,
    TOOLPLANE_HTTP_PORT: '0',
    TOOLPLANE_DRAIN_MS: '1000',
    ...more,
  };
  const stops: (() => unknown)[] = [() => servers.stop()];
  const running = new Map<RunningService, string>();
  const stop = async () => {
    for (const step of stops.splice(0).reverse()) await step();
  };

  /** Starts a service, or one more replica of it. */
  async function start(definition: ServiceDefinition, extraEnv = {}) {
    const settings = new ServiceSettings({ ...env, ...extraEnv });
    const started = await startService(definition, settings, { clock, patienceMs: 20_000 });
    const service = { ...started, stop: () => (running.delete(service), started.stop()) };
    running.set(service, definition.name);
    stops.push(service.stop);
    return service;
  }

  /** Resolves once every service in this process has caught up with the configuration. */
  async function settle() {
    const followers = [...running].filter(([, name]) => name !== 'policy');
    await Promise.all(followers.map(([service]) => service.get(ConfigCache).confirm()));
  }

  try {
    const settings = new ServiceSettings(env);
    const policy = await start(policyService);
    const bus = await Bus.connect('test', settings.nats);
    stops.push(() => bus.close());
    const source = config && { document: config as Record<string, unknown>, origins: {} };
    const { tenants: keys } = await prepareInstallation(bus, { source, secret });
    const started: Record<string, RunningService> = { policy };
    for (const definition of [...services, gatewayService])
      started[definition.name] = await start(definition);
    const gateway = started['tool-gateway']!;
    const database = await Database.open(settings.database);
    stops.push(() => database.close());
    const { user, password: pass } = servers.nats.client;
    const nats = await connect({
      servers: servers.nats.url.split(','),
      user,
      pass,
      maxReconnectAttempts: -1,
      reconnectTimeWait: 100,
    });
    stops.push(() => nats.close());

    /** Starts a service as a process of its own, from the last build, for a test to kill. */
    async function spawnService(name: string, extraEnv = {}) {
      const { ready, ...service } = spawnServiceProcess(name, { ...env, ...extraEnv });
      stops.push(service.kill);
      const httpUrl = await ready;
      const [, replica] = /"replica":"(\w+)"/.exec(service.output())!;
      const ping = () => bus.exchange(`$SRV.PING.${name}.${replica}`, '', PING_MS_MAX);
      await eventually(ping);
      /** Until NATS has noticed the death, it gives requests to the dead, and they get no reply. */
      const kill = async (signal?: NodeJS.Signals) => {
        await service.kill(signal);
        await eventually(() => assert.rejects(ping, /No running service answers/));
      };
      return { ...service, httpUrl, kill };
    }

    async function request(
      subject: string,
      body: unknown,
      key: string,
      extraHeaders = {},
    ): Promise<any> {
      const head = headers();
      for (const [name, value] of Object.entries({
        Authorization: `Bearer ${key}`,
        ...extraHeaders,
      }))
        head.set(name, value);
      const text = typeof body === 'string' ? body : JSON.stringify(body);
      const reply = await nats.request(`toolplane.v1.${subject}`, text, {
        headers: head,
        timeout: REPLY_MS_MAX,
      });
      return reply.json();
    }

    /** An agent loop. */
    function as(tenant: string, agent: string, moreContext = {}, key = keys[tenant]!.api_key) {
      const context = {
        agent_id: agent,
        user_id: 'u1',
        session_key: `${agent}:main`,
        ...moreContext,
      };
      const ask = (subject: string, body = {}) => request(subject, { context, ...body }, key);
      return {
        context,
        ask,
        call: (tool: string, args: unknown = {}, extra = {}) =>
          ask('tools.call', { tool, args, ...extra }),
        names: async (): Promise<string[]> =>
          (await ask('tools.list')).tools.map((tool: any) => tool.name),
      };
    }

    async function http(
      method: string,
      route: string,
      { key = masterKey, body = undefined as unknown, url = gateway.httpUrl } = {},
    ) {
      const json = body === undefined ? undefined : { 'content-type': 'application/json' };
      const head = { authorization: `Bearer ${key}`, ...json };
      const response = await fetch(`${url}${route}`, {
        method,
        headers: head,
        body: JSON.stringify(body),
      });
      const text = await response.text();
      const isJson = response.headers.get('content-type')?.includes('/json');
      return {
        status: response.status,
        headers: response.headers,
        body: isJson ? JSON.parse(text) : text,
      };
    }

    /** Runs the built command line against this plane, with the master key unless told otherwise. */
    async function cli(words: string[], { key = masterKey, env: extraEnv = {} } = {}) {
      const cliEnv = {
        ...process.env,
        TOOLPLANE_URL: gateway.httpUrl,
        TOOLPLANE_KEY: key,
        ...extraEnv,
      };
      const child = spawn(process.execPath, [CLI, ...words], { env: cliEnv });
      const [stdout, stderr] = [child.stdout, child.stderr].map(async (stream) =>
        Buffer.concat(await stream.toArray()).toString(),
      );
      const [status] = await once(child, 'exit');
      return { status, stdout: await stdout!, stderr: await stderr! };
    }

    /** Applies a document as `toolplane apply` does, and waits until it is in force here. */
    async function apply(document: object, { prune = false } = {}) {
      const packed = await pack({ document, origins: {} });
      const report = await bus.request(Admin.apply, { actor: MASTER, packed, prune });
      Object.assign(keys, (await prepareInstallation(bus, { secret })).tenants);
      await settle();
      return report;
    }

    const parts = {
      servers,
      env,
      keys,
      masterKey,
      bus,
      nats,
      database,
      gateway,
      services: started,
    };
    return { ...parts, start, spawn: spawnService, settle, request, as, http, cli, apply, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
