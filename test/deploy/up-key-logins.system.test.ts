import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { afterEach, expect, it } from '@jest/globals';
import { type ConnectionOptions, connect as connectNats } from 'nats';
import { connect } from '#client';
import { CLI, eventually, NEWER_NATS, startProgram } from '#testing';
import { Cleanup } from './testing/programs.ts';

const TENANT = { hooks: [{ name: 'review', tools: ['list_files'] }], agents: { a: {} } };
const cleanup = new Cleanup();
afterEach(() => cleanup.run());

async function up(data: string, natsFolder: string) {
  const words = ['up', '--data', data, '--http-port=0', '--nats-port=0'];
  const env = { PATH: `${natsFolder}:${process.env.PATH}` };
  const { stop } = await startProgram([process.execPath, CLI, ...words], 'Try this', { env });
  cleanup.add(() => stop('SIGTERM'));
  const read = async () =>
    JSON.parse(await fs.readFile(path.join(data, 'connection.json'), 'utf8'));
  const { http_url, nats_url, master_key } = await read();

  async function admin(method: string, route: string, body?: object) {
    const json = body && { 'content-type': 'application/json' };
    const headers = { authorization: `Bearer ${master_key}`, ...json };
    const request = { method, headers, body: JSON.stringify(body) };
    expect((await fetch(`${http_url}/v1/admin${route}`, request)).ok).toBe(true);
  }

  async function logIn(login: ConnectionOptions) {
    const nats = await connectNats({ servers: nats_url, reconnect: false, ...login });
    cleanup.add(() => nats.close());
    return nats;
  }

  /** A loop that has the tenant's key, whose call a hook with the tenant's password allows. */
  async function work(tenant: string) {
    const {
      api_key: key,
      nats_user: user,
      nats_password: pass,
    } = await eventually(async () => {
      const { tenants } = await read();
      expect(tenants).toHaveProperty(tenant);
      return tenants[tenant];
    });
    await expect(logIn({ user, pass: 'wrong' })).rejects.toThrow(/authorization violation/i);
    const [loop, hook] = await Promise.all([logIn({ token: key }), logIn({ user, pass })]);
    hook.subscribe(`toolplane.hooks.${tenant}.review`, {
      callback: (_error, message) => void message.respond('{}'),
    });
    await hook.flush();
    const client = await connect({ key, nats: loop });
    const call = async () =>
      expect((await client.call({ tool: 'list_files' }, { agent_id: 'a' })).error).toBeUndefined();
    await call();
    return { call, closed: Promise.all([loop.closed(), hook.closed()]) };
  }

  return { stop, admin, work };
}

it.each(Object.entries(NEWER_NATS))(
  "toolplane up takes keys and passwords on %s's NATS, as tenants come and go",
  async (_, natsFolder) => {
    const data = await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-up-'));
    cleanup.add(() => fs.rm(data, { recursive: true, force: true, maxRetries: 5 }));
    const first = await up(data, natsFolder);
    await first.admin('PUT', '/tenants/early', TENANT);
    const early = await first.work('early');
    await first.admin('PUT', '/tenants/late', TENANT);
    const late = await first.work('late');
    await first.admin('DELETE', '/tenants/late');
    expect(await late.closed).toHaveLength(2);
    await early.call();
    await first.stop('SIGTERM');

    // NATS now knows the password from its start.
    const second = await up(data, natsFolder);
    const again = await second.work('early');
    await second.admin('DELETE', '/tenants/early');
    await again.closed;
    await second.admin('PUT', '/tenants/next', TENANT);
    await second.work('next');
  },
  600_000,
);
