import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { makeSnapshot, type SandboxConfig, sandboxFor } from '#config';
import { ContainerPool, KubernetesSandbox, type PodCluster, podClusterOf } from '#sandbox';
import { secureCliExecService } from '#services/secure-cli-exec';
import { eventually, namedSleep, type Plane, startPlane } from '#testing';
import { SILENT_LOOKS_MAX } from '../../libs/sandbox/src/kubernetes/pod-reaper.ts';
import {
  itConfinesFiles,
  itConfinesProcesses,
} from '../../libs/sandbox/src/testing/confinement.suite.ts';
import { itLasts } from '../../libs/sandbox/src/testing/lasting.suite.ts';
import {
  itHasItsOwnLoopback,
  itReachesHostsByName,
} from '../../libs/sandbox/src/testing/network.suite.ts';
import { itEndsCommands, itRunsCommands } from '../../libs/sandbox/src/testing/running.suite.ts';
import { itSealsCommands } from '../../libs/sandbox/src/testing/seal.suite.ts';
import { useWorkbench } from '../../libs/sandbox/src/testing/workbench.ts';
import { Cleanup } from '../deploy/testing/programs.ts';
import { WAIT_MS_MAX } from './testing/cluster.ts';
import { ACCOUNT, NAMESPACE, type SandboxSite, startSandboxSite } from './testing/sandbox-site.ts';

jest.setTimeout(WAIT_MS_MAX);

const cleanup = new Cleanup();
const pool = new ContainerPool();
let site: SandboxSite;
let env: Record<string, string>;
let replica: PodCluster;

const sandboxWith = (settings: Partial<SandboxConfig> = {}, within = replica) =>
  new KubernetesSandbox(within, pool, {
    ...sandboxFor(makeSnapshot({}), 'any'),
    owner: 'acme',
    reuseKey: 'one',
    ...settings,
  });
const pods = async () =>
  (await site.cluster.list(NAMESPACE, 'pods')).filter(
    ({ metadata }) => !metadata.deletionTimestamp,
  );

beforeAll(async () => {
  site = await startSandboxSite(cleanup);
  env = await site.environmentFor('temporary', tmpdir());
  replica = podClusterOf(env, tmpdir())!;
  // In a cluster the service and the pods are one user. Here only the test is root.
  const mask = process.umask(0);
  cleanup.add(() => process.umask(mask));
});
afterAll(() => cleanup.run());

describe('a pod', () => {
  const bench = useWorkbench(() => sandboxWith());

  itRunsCommands(bench);
  itEndsCommands(bench);
  itLasts(bench);
  itSealsCommands(bench);
  itConfinesFiles(bench);
  itConfinesProcesses(bench);
  itHasItsOwnLoopback(bench);
  itReachesHostsByName(bench);

  it('has its runtime, limits and workspace, and neither a token nor a variable of its command', async () => {
    const metadata = { name: 'other' };
    const kind = { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass' };
    await site.cluster.apply(NAMESPACE, { ...kind, metadata, handler: 'runc' });
    const script = 'echo "$WORD"; ls /var/run/secrets; ls /sys/class/net';
    const command = bench.command(script, { memoryMbMax: 64, environment: { WORD: "hu'sh" } });
    const { stdout } = await sandboxWith({ cpus: 0.5, runtime_class: 'other' }).run(command);
    expect(stdout.head).toBe("hu'sh\neth0\nlo\n");
    const [pod] = await pods();
    const [{ resources, volumeMounts }] = pod!.spec.containers;
    expect(pod!.spec.runtimeClassName).toBe('other');
    expect(resources.limits).toMatchObject({ cpu: '500m', memory: '64Mi' });
    expect(volumeMounts.filter(({ name }: any) => !name.startsWith('scratch'))).toEqual([
      { name: 'workspaces', mountPath: '/workspace', subPath: expect.stringMatching(/\/mine$/) },
    ]);
    expect(JSON.stringify(pod)).not.toContain("hu'sh");
    await bench.home!.end();
    expect(await pods()).toEqual([]);
  });

  it('is replaced when it was deleted, and the command that it ran has no known outcome', async () => {
    const sleep = namedSleep();
    const cut = bench.run(sleep.command).catch((error: unknown) => error);
    await eventually(() => expect(sleep.count()).toBe(1), WAIT_MS_MAX);
    await site.cluster.kubectl(NAMESPACE, 'delete', 'pods', '--all');
    expect(await cut).toMatchObject({ code: 'outcome_unknown' });
    expect((await bench.run('echo again')).out).toBe('again\n');
  });

  it('is reaped by another replica once its own has fallen silent, and no sooner', async () => {
    await bench.run(':');
    const { reaper } = podClusterOf(env, tmpdir())!;
    for (let look = 0; look <= SILENT_LOOKS_MAX; look += 1) {
      await replica.reaper.look();
      await reaper.look();
    }
    expect(await pods()).toHaveLength(1);
    for (let look = 0; look < SILENT_LOOKS_MAX; look += 1) await reaper.look();
    expect(await pods()).toEqual([]);
  });

  it("gives the cluster's reason when it cannot start", async () => {
    const causes = [
      [sandboxWith({ image: 'absent:1' }), 'ErrImageNeverPull'],
      [sandboxWith({ runtime_class: 'absent' }), 'RuntimeClass "absent" not found'],
      [sandboxWith({ user: '0' }), 'violates PodSecurity "restricted'],
      [sandboxWith({ user: 'me' }), 'sandbox.user must be numbers'],
    ] as const;
    for (const [sandbox, cause] of causes) {
      const refusal = { code: 'unavailable', message: expect.stringContaining(cause) };
      await expect(sandbox.run(bench.command(':'))).rejects.toMatchObject(refusal);
    }
    const nowhere = { ...replica.site, placement: { nodeSelector: { pool: 'absent' } } };
    const unplaced = sandboxWith({}, { ...replica, site: nowhere, startTimeoutMs: 1_000 });
    await eventually(
      () => expect(unplaced.run(bench.command(':'))).rejects.toThrow('FailedScheduling: 0/1 nodes'),
      WAIT_MS_MAX,
    );
    expect(await sandboxWith().check()).toEqual({ ok: true, value: [] });
    expect(await causes[1][0].check()).toMatchObject({ ok: false });
    expect(await pods()).toEqual([]);
  });
});

it("gives the service's account nothing but the pods of that namespace", async () => {
  const asService = (namespace: string, ...words: string[]) =>
    site.cluster.kubectl(namespace, `--as=system:serviceaccount:tools:${ACCOUNT}`, ...words);
  await asService(NAMESPACE, 'get', 'pods');
  await expect(asService('tools', 'get', 'pods')).rejects.toThrow('Forbidden');
  for (const kind of ['secrets', 'networkpolicies', 'persistentvolumes']) {
    await expect(asService(NAMESPACE, 'get', kind)).rejects.toThrow('Forbidden');
  }
});

describe('through the tools', () => {
  const token = randomBytes(16).toString('hex');
  let plane: Plane;
  let volume: string;

  beforeAll(async () => {
    volume = mkdtempSync(join(tmpdir(), 'pods-volume-'));
    cleanup.add(() => rmSync(volume, { recursive: true }));
    const tenant = {
      agents: { coder: {} },
      secure_cli: [{ binary_name: 'printenv', is_global: true, env: { TOKEN: token } }],
      custom_tools: [
        {
          name: 'greet',
          description: 'Greets.',
          parameters: { type: 'object', properties: { who: { type: 'string' } } },
          command: 'echo hello {{.who}} from "$PWD"',
        },
      ],
    };
    plane = await startPlane({
      config: { sandbox: { backend: 'kubernetes' }, tenants: { acme: tenant, beta: tenant } },
      services: [secureCliExecService],
      env: {
        ...(await site.environmentFor('plane', volume)),
        TOOLPLANE_WORKSPACE_ROOT: volume,
      },
    });
    cleanup.add(() => plane.stop());
  });

  it('lets two tenants write, serve and read their own files on one port', async () => {
    const serve = `node -e "http.createServer((_, to) => to.end(fs.readFileSync('page'))).listen(3000, () => console.log('up'))"`;
    const fetchPage = `node -e "fetch('http://localhost:3000').then((it) => it.text()).then(console.log)"`;
    await Promise.all(
      ['acme', 'beta'].map(async (tenant) => {
        const { call } = plane.as(tenant, 'coder');
        const content = `${'line\n'.repeat(100_000)}end`;
        expect(await call('write_file', { path: 'long', content })).not.toHaveProperty(
          'error.code',
        );
        expect((await call('read_file', { path: 'long', offset: 100_000 })).for_llm).toBe('end');
        await call('write_file', { path: 'page', content: 'nobody' });
        await call('edit', { path: 'page', old_string: 'nobody', new_string: tenant });
        const { process_id } = (await call('exec', { command: serve, background: true }))
          .structured;
        const news = await call('process', { action: 'output', process_id, wait_ms: 60_000 });
        expect(news.for_llm).toContain('up');
        expect((await call('exec', { command: fetchPage })).for_llm).toBe(`${tenant}\n`);
        await call('process', { action: 'stop', process_id });
        expect((await call('exec', { command: fetchPage })).for_llm).toContain('ECONNREFUSED');
      }),
    );
    expect(await pods()).toHaveLength(2);
  });

  it('runs custom tools, and gives a credential to its CLI alone', async () => {
    const { call } = plane.as('acme', 'coder');
    expect((await call('greet', { who: 'a; b' })).for_llm).toBe('hello a; b from /workspace\n');
    expect((await call('exec', { command: 'printenv TOKEN' })).for_llm).toContain('[REDACTED]');
    expect((await call('exec', { command: 'echo "<$TOKEN>"' })).for_llm).toContain('<>');
  });

  it('ends the pod of a service that is killed, with all that ran in it', async () => {
    await plane.services['secure-cli-exec']!.stop();
    const service = await plane.spawn('secure-cli-exec', await site.environmentFor('next', volume));
    const sleep = namedSleep();
    await plane.as('acme', 'coder').call('exec', { command: sleep.command, background: true });
    await eventually(() => expect(sleep.count()).toBe(1), WAIT_MS_MAX);
    await service.kill();
    await eventually(() => expect(sleep.count()).toBe(0), WAIT_MS_MAX);
    await eventually(async () => {
      expect((await pods()).map(({ status }) => status.phase)).toEqual(['Succeeded']);
    }, WAIT_MS_MAX);
  });
});
