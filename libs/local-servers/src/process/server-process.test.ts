import { type ChildProcess, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { startNats } from '../nats/nats-server.ts';
import { startPostgres } from '../postgres/postgres-server.ts';
import { inodeOf } from './folder-lock.ts';
import { isPortFree } from './ports.ts';
import { identityOf } from './process-identity.ts';
import { endLeftover } from './server-process.ts';

let folder: string;
let children: ChildProcess[];

async function startOwner() {
  const script = 'libs/local-servers/src/testing/owner.mjs';
  const owner = fork(script, [folder], { detached: true, execArgv: [] });
  children.push(owner);
  const [servers] = await once(owner, 'message');
  return { owner, servers: servers as { pid: number; port: number }[] };
}

async function untilEnded(pid: number) {
  while (await identityOf(pid)) await sleep(20);
}

async function recordBystander(identify: (pid: number) => Promise<string | undefined>) {
  const bystander = spawn('sleep', ['600']);
  children.push(bystander);
  const record = `${await identify(bystander.pid!)} ${await inodeOf(folder)}`;
  await fs.writeFile(path.join(folder, 'server.identity'), record);
  return bystander.pid!;
}

beforeEach(async () => {
  folder = await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-test-'));
  children = [];
});
afterEach(async () => {
  for (const child of children) child.kill('SIGKILL');
  await fs.rm(folder, { recursive: true, maxRetries: 5 });
});

it('keeps the servers through Ctrl-C, and ends them when their owner is killed', async () => {
  const { owner, servers } = await startOwner();
  const portsFree = () => Promise.all(servers.map(({ port }) => isPortFree(port)));

  process.kill(-owner.pid!, 'SIGINT');
  await once(owner, 'message');
  await expect(startNats({ folder, secret: 'x' })).rejects.toThrow(`process ${owner.pid}`);
  expect(await portsFree()).toEqual([false, false]);

  owner.kill('SIGKILL');
  await Promise.all(servers.map(({ pid }) => untilEnded(pid)));
  expect(await portsFree()).toEqual([true, true]);
});

it('starts again at once after the owner and both servers were killed', async () => {
  const { owner, servers } = await startOwner();
  for (const { pid } of servers) process.kill(-pid, 'SIGKILL');
  owner.kill('SIGKILL');
  await once(owner, 'exit');

  const again = await Promise.all([
    startNats({ folder, secret: 'x', port: servers[0]!.port }),
    startPostgres({ folder, disposable: true, port: servers[1]!.port }),
  ]);
  await Promise.all(again.map((server) => server.stop()));
  expect(again.map(({ port }) => port)).toEqual(servers.map(({ port }) => port));
});

it('ends a server that an earlier owner left running', async () => {
  const pid = await recordBystander(identityOf);
  await endLeftover({ name: 'NATS', folder, stopSignal: 'SIGTERM' });
  expect(await identityOf(pid)).toBeUndefined();
});

it("spares a process that merely has the old server's pid", async () => {
  const pid = await recordBystander(async (reused) => `${reused}-0123456789abcdef`);
  await endLeftover({ name: 'NATS', folder, stopSignal: 'SIGTERM' });
  expect(await identityOf(pid)).toBeDefined();
});
