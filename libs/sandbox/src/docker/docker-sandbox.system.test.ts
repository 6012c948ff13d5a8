import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { makeSnapshot, sandboxFor } from '#config';
import { eventually, namedSleep, startDockerEngine, type TestEngine } from '#testing';
import { itConfinesFiles, itConfinesProcesses } from '../testing/confinement.suite.ts';
import { itEndsCommands, itRunsCommands } from '../testing/running.suite.ts';
import { itSealsCommands } from '../testing/seal.suite.ts';
import { useWorkbench } from '../testing/workbench.ts';
import type { ContainerSettings } from './container-plan.ts';
import { ContainerPool } from './container-pool.ts';
import { DockerEngine } from './docker-engine.ts';
import { DockerSandbox } from './docker-sandbox.ts';

const HOUR_MS = 3_600_000;
let daemon: TestEngine;
let engine: DockerEngine;
let pool: ContainerPool;
let skippedMs: number;

const sandboxWith = (settings: Partial<ContainerSettings> = {}, within = pool) =>
  new DockerSandbox(within, {
    ...sandboxFor(makeSnapshot({}), 'any'),
    image: daemon.image,
    owner: 'acme',
    reuseKey: 'one',
    ...settings,
  });
const bench = useWorkbench(() => sandboxWith());
const containers = () => engine.ask((docker) => docker.listContainers({ all: true }));
const outputOf = async (sandbox: DockerSandbox, script: string, more = {}) =>
  (await sandbox.run(bench.command(script, more))).stdout.head;

beforeAll(async () => {
  daemon = await startDockerEngine();
  engine = new DockerEngine(daemon.socketPath);
});
afterAll(() => daemon.stop());
beforeEach(() => {
  skippedMs = 0;
  pool = new ContainerPool(engine, { now: () => Date.now() + skippedMs, containersPerOwnerMax: 3 });
});
afterEach(() => pool.close());

itRunsCommands(bench);
itEndsCommands(bench);
itSealsCommands(bench);
itConfinesFiles(bench);
itConfinesProcesses(bench);

it('reuses a container for the same key and workspace, on any replica, and sets it up once', async () => {
  const settings = { setup_command: 'echo set up >> /tmp/log' };
  const script = 'echo ran >> /tmp/log; cat /tmp/log';
  const replica = sandboxWith(settings, new ContainerPool(engine));
  const elsewhere = { workspace: { root: bench.sibling, access: 'rw' } };
  await Promise.all([outputOf(sandboxWith(settings), script), outputOf(replica, script)]);
  expect(await outputOf(replica, script)).toBe('set up\nran\nran\nran\n');
  expect(await outputOf(sandboxWith({ ...settings, reuseKey: 'two' }), script)).toBe(
    'set up\nran\n',
  );
  expect(await outputOf(sandboxWith(settings), script, elsewhere)).toBe('set up\nran\n');
});

it('applies the limits, and mounts only the workspace', async () => {
  const limits = { memoryMbMax: 64, processCountMax: 40 };
  await outputOf(sandboxWith({ cpus: 0.5 }), ':', limits);
  const [listed] = await containers();
  const { HostConfig, Mounts } = await engine.ask((docker) =>
    docker.getContainer(listed!.Id).inspect(),
  );
  expect(Mounts).toMatchObject([{ Source: bench.workspace, Destination: '/workspace' }]);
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

it('prunes idle and old containers, but not a busy one', async () => {
  const sleep = namedSleep();
  const cancel = new AbortController();
  await outputOf(sandboxWith({ reuseKey: 'idle', idle_hours: 1 }), ':');
  await outputOf(sandboxWith({ reuseKey: 'old', idle_hours: 999, max_age_days: 1 }), ':');
  const busy = bench.run(sleep.command, { signal: cancel.signal });
  await eventually(() => expect(sleep.count()).toBe(1));
  const counts = [];
  for (const hours of [0, 2, 200]) {
    skippedMs = hours * HOUR_MS;
    await pool.prune();
    counts.push((await containers()).length);
  }
  cancel.abort();
  expect(counts).toEqual([3, 2, 1]);
  expect((await busy).ending).toBe('cancelled');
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
  const absent = new ContainerPool(new DockerEngine(`${bench.folder}/none.sock`));
  const causes = [
    [sandboxWith({}, absent), 'cannot be reached'],
    [sandboxWith({ image: 'not-there' }), 'no image not-there'],
    [sandboxWith({ setup_command: 'exit 4' }), 'setup_command failed (exit code 4)'],
  ] as const;
  for (const [sandbox, cause] of causes) {
    const refusal = { code: 'unavailable', message: expect.stringContaining(cause) };
    await expect(sandbox.run(bench.command(':'))).rejects.toMatchObject(refusal);
  }
  await absent.close();
  expect(await containers()).toEqual([]);
});
