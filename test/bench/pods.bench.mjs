// The `kubernetes` sandbox against a bare pod. It takes secure-cli-exec's TOOLPLANE_SANDBOX_ variables
// and TOOLPLANE_WORKSPACE_ROOT, so it can be given any cluster.
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { SANDBOX_DEFAULTS } from '../../dist/libs/config/src/index.js';
import * as sandboxes from '../../dist/libs/sandbox/src/index.js';
import { podFor } from '../../dist/libs/sandbox/src/kubernetes/pod-plan.js';
import { awaitStart } from '../../dist/libs/sandbox/src/kubernetes/pod-start.js';

const [ROUNDS, WARM_COUNT, THINKING_MS] = [5, 5, 300];
const volume = process.env.TOOLPLANE_WORKSPACE_ROOT;
const cluster = sandboxes.podClusterOf(process.env, volume);
if (!cluster) throw new Error('Set the variables that docs/kubernetes.md lists for sandboxes.');
const { namespace, site } = cluster;
const image = site.defaultImage ?? SANDBOX_DEFAULTS.image;
const settings = { ...SANDBOX_DEFAULTS, image, owner: 'bench', reuseKey: '' };
const sandbox = new sandboxes.KubernetesSandbox(cluster, new sandboxes.ContainerPool(), settings);
const workspace = { root: mkdtempSync(join(volume, 'bench-')), access: 'none' };
const times = { cold: [[], []], warm: [[], []] };

async function time(list, work) {
  await new Promise((resolve) => setTimeout(resolve, THINKING_MS));
  const startedMs = performance.now();
  await work();
  list.push(performance.now() - startedMs);
}

async function bareCommand(name) {
  const query = new URLSearchParams({ command: 'true', stdout: 'true' });
  const connection = await namespace.open(name, 'exec', query);
  await connection.closed;
  if (connection.exitCode !== 0) throw new Error('The bare command failed.');
}

async function barePod(name) {
  const pod = podFor(site, settings, { workspace });
  pod.metadata.name = name;
  pod.spec.volumes = [];
  Object.assign(pod.spec.containers[0], { command: ['sleep', '300'], volumeMounts: [] });
  await namespace.create(pod);
  await awaitStart(namespace, name, cluster.startTimeoutMs);
  await bareCommand(name);
}

async function command(home) {
  const limits = { timeoutMs: 60_000, outputBytesMax: 1_024 };
  const mounts = [{ path: workspace.root, access: 'ro' }];
  const { exitCode } = await sandbox.run({ argv: ['true'], workspace, mounts, home, ...limits });
  if (exitCode !== 0) throw new Error('The command failed.');
}

await sandbox.check();
for (let round = 0; round < ROUNDS; round += 1) {
  const [name, home] = [`bare-${process.pid}-${round}`, new sandboxes.SandboxHome()];
  await time(times.cold[0], () => barePod(name));
  await time(times.cold[1], () => command(home));
  for (let count = 0; count < WARM_COUNT; count += 1) {
    await time(times.warm[0], () => bareCommand(name));
    await time(times.warm[1], () => command(home));
  }
  await Promise.all([namespace.remove(name), home.end()]);
}
rmSync(workspace.root, { recursive: true });

const median = (list) => Math.round(list.sort((one, other) => one - other)[list.length >> 1]);
for (const [name, [bare, ours]] of Object.entries(times)) {
  console.log(`${name}: ${median(ours)} ms, against ${median(bare)} ms in a bare pod`);
}
process.exit();
