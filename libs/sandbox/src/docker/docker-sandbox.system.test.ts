import { dirname, join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { makeSnapshot, sandboxFor } from '#config';
import { namedSleep, startDockerEngine, type TestEngine } from '#testing';
import { itConfinesFiles, itConfinesProcesses } from '../testing/confinement.suite.ts';
import { itLasts } from '../testing/lasting.suite.ts';
import { itHasItsOwnLoopback, itReachesHostsByName } from '../testing/network.suite.ts';
import { itEndsCommands, itRunsCommands } from '../testing/running.suite.ts';
import { itSealsCommands } from '../testing/seal.suite.ts';
import { useWorkbench } from '../testing/workbench.ts';
import type { ContainerSettings } from './container-plan.ts';
import { ContainerPool } from '../containers/container-pool.ts';
import { DockerEngine } from './docker-engine.ts';
import { DockerSandbox } from './docker-sandbox.ts';

let daemon: TestEngine;
let engine: DockerEngine;
let pool: ContainerPool;

const sandboxWith = (settings: Partial<ContainerSettings> = {}, within = engine) =>
  new DockerSandbox(within, pool, {
    ...sandboxFor(makeSnapshot({}), 'any'),
    image: daemon.image,
    gateFolder: join(dirname(daemon.socketPath), 'gates'),
    owner: 'acme',
    reuseKey: 'one',
    ...settings,
  });
const bench = useWorkbench(() => sandboxWith());
const containers = () => engine.ask((docker) => docker.listContainers({ all: true }));
const outputOf = async (sandbox: DockerSandbox, script: string, more = {}) =>
  (await sandbox.run(bench.command(script, more))).stdout.head;

beforeAll(async () => {
  daemon = await startDockerEngine(['/usr/bin/script']);
  engine = new DockerEngine(daemon.socketPath);
});
afterAll(() => daemon.stop());
beforeEach(() => {
  pool = new ContainerPool({ containersPerOwnerMax: 3 });
});

itRunsCommands(bench);
itEndsCommands(bench);
itLasts(bench);
itSealsCommands(bench);
itConfinesFiles(bench);
itConfinesProcesses(bench);
itHasItsOwnLoopback(bench);
itReachesHostsByName(bench);
describe('with a host open', () => {
  const network = { isOpen: false, domains: ['unused.test'], allowPrivate: [] };
  itHasItsOwnLoopback(bench, { network });
});

it('shares a container by sandbox and key, sets it up once, and removes it with the sandbox', async () => {
  const settings = { setup_command: 'echo set up >> /tmp/log' };
  const script = 'echo ran >> /tmp/log; cat /tmp/log';
  const shared = sandboxWith(settings);
  await Promise.all([outputOf(shared, script), outputOf(shared, script)]);
  expect(await outputOf(shared, script)).toBe('set up\nran\nran\nran\n');
  const other = sandboxWith({ ...settings, reuseKey: 'two' });
  expect(await outputOf(other, script)).toBe('set up\nran\n');
  expect(await outputOf(other, script, { memoryMbMax: 99 })).toBe('set up\nran\n');
  expect(await containers()).toHaveLength(2);
  await bench.home!.end();
  expect(await containers()).toEqual([]);
});

it('applies the limits, and mounts only the workspace', async () => {
  const limits = { memoryMbMax: 64, processCountMax: 40 };
  await outputOf(sandboxWith({ cpus: 0.5 }), ':', limits);
  const [listed] = await containers();
  const { HostConfig, Mounts } = await engine.ask((docker) =>
    docker.getContainer(listed!.Id).inspect(),
  );
  expect(Mounts.filter(({ RW }) => RW)).toMatchObject([
    { Source: bench.workspace, Destination: '/workspace' },
  ]);
  expect(Mounts.map(({ Destination }) => Destination).sort()).toEqual([
    '/.toolplane',
    '/workspace',
  ]);
  expect(HostConfig).toMatchObject({
    Memory: 64 * 1024 * 1024,
    NanoCpus: 5e8,
    PidsLimit: 40,
    CapDrop: ['ALL'],
    ReadonlyRootfs: true,
    NetworkMode: 'none',
  });
});

it('ends a command that has killed its supervisor', async () => {
  const sleep = namedSleep();
  await bench.run(`setsid ${sleep.command} >/dev/null 2>&1 & kill -9 $PPID`);
  expect(sleep.count()).toBe(0);
});

it("keeps to an owner's share by removing the container unused for longest", async () => {
  for (const reuseKey of ['a', 'b', 'c', 'd'])
    await outputOf(sandboxWith({ reuseKey }), 'touch /tmp/x');
  expect(await containers()).toHaveLength(3);
  expect(await outputOf(sandboxWith({ reuseKey: 'b' }), 'ls /tmp/x')).toBe('/tmp/x\n');
});

it('replaces a container that was removed, and keeps none for an isolated command', async () => {
  await bench.run(':');
  await engine.remove((await containers())[0]!.Id);
  expect((await bench.run('echo again')).out).toBe('again\n');
  await bench.run(':', { isolated: true });
  expect(await containers()).toHaveLength(1);
});

it('refuses with the cause when it is unusable', async () => {
  const absent = new DockerEngine(`${bench.folder}/none.sock`);
  const causes = [
    [sandboxWith({}, absent), 'cannot be reached'],
    [sandboxWith({ image: 'not-there' }), 'no image not-there'],
    [sandboxWith({ setup_command: 'exit 4' }), 'setup_command failed (exit code 4)'],
  ] as const;
  for (const [sandbox, cause] of causes) {
    const refusal = { code: 'unavailable', message: expect.stringContaining(cause) };
    await expect(sandbox.run(bench.command(':'))).rejects.toMatchObject(refusal);
  }
  expect(await containers()).toEqual([]);
});
