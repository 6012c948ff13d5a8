import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Manifest, Manifests } from './chart.ts';
import type { ControlPlane } from './control-plane.ts';
import { type Docker, NATS_IMAGE } from './images.ts';
import { writeFiles } from './local-pods.ts';
import { PGVECTOR } from './programs.ts';

const POLL_MS = 300;
const NETWORK = 'pod-network';
const SERVICE_NAMES = ['toolplane-nats', 'toolplane-postgres', 'toolplane-tool-gateway'];
const UNTIL = ['sh', '-c', 'until "$@" >/dev/null 2>&1; do sleep 0.5; done', 'sh'];

/**
 * Stands in for a kubelet: runs one namespace's pods as containers, from their specs, and reports
 * how they fare. They share one private loopback, on which each Service's name is 127.0.0.1.
 */
export class StandInNode {
  /** What each container that ran to its end printed, by its name in the pod. */
  readonly outputs: Record<string, string> = {};
  readonly failures: string[] = [];
  private readonly containers = new Map<string, string>();
  private launched = 0;
  private watching?: Promise<void>;
  private isStopped = false;

  constructor(
    private readonly cluster: ControlPlane,
    private readonly namespace: string,
    private readonly docker: Docker,
    private readonly folder: string,
  ) {}

  async start() {
    const hosts = SERVICE_NAMES.map((name) => `--add-host=${name}:127.0.0.1`);
    await this.docker(
      'run',
      '--detach',
      `--name=${NETWORK}`,
      '--network=none',
      ...hosts,
      NATS_IMAGE,
      'sleep',
      'infinity',
    );
    this.watching = this.watch().catch((error: Error) => void this.failures.push(error.message));
  }

  async stop() {
    this.isStopped = true;
    await this.watching;
    await this.docker('rm', '--force', ...this.containers.values(), NETWORK);
  }

  inside(pod: Manifest, ...words: string[]) {
    return this.docker('exec', this.containers.get(pod.metadata.uid)!, ...words);
  }

  private async watch() {
    for (; !this.isStopped; await sleep(POLL_MS)) {
      for (const claim of await this.cluster.list(this.namespace, 'PersistentVolumeClaim')) {
        if (claim.status.phase !== 'Bound') await this.report(claim, { phase: 'Bound' });
      }
      const pods = await this.cluster.list(this.namespace, 'Pod');
      for (const [uid, container] of this.containers) {
        if (pods.some(({ metadata }) => metadata.uid === uid)) continue;
        this.containers.delete(uid);
        await this.docker('stop', container);
      }
      for (const pod of pods.filter(({ metadata }) => !this.containers.has(metadata.uid))) {
        this.containers.set(pod.metadata.uid, `${pod.metadata.uid}-${pod.spec.containers[0].name}`);
        void this.launch(pod).catch(async (error: Error) => {
          this.failures.push(error.message);
          await this.report(pod, { phase: 'Failed' }).catch(() => undefined);
        });
      }
    }
  }

  private report({ kind, metadata }: Manifest, status: object) {
    const route = `/api/v1/namespaces/${this.namespace}/${kind.toLowerCase()}s/${metadata.name}/status`;
    return this.cluster.request('PATCH', route, { status });
  }

  private async launch(pod: Manifest) {
    const { initContainers = [], containers, restartPolicy } = pod.spec;
    const [main] = containers;
    const address = `127.0.0.${main.name === 'tool-gateway' ? 1 : (this.launched += 1) + 1}`;
    if (restartPolicy === 'Never') {
      for (const container of [...initContainers, main]) {
        this.outputs[container.name] = await this.docker(
          'run',
          ...(await this.wordsFor(pod, container, address)),
        );
      }
      return this.report(pod, { phase: 'Succeeded' });
    }
    await this.docker('run', '--detach', ...(await this.wordsFor(pod, main, address)));
    for (const { exec, httpGet } of [
      main.startupProbe,
      main.livenessProbe,
      main.readinessProbe,
    ].filter(Boolean)) {
      if (exec) await this.inside(pod, ...UNTIL, ...exec.command);
      if (!httpGet) continue;
      const { containerPort } = main.ports.find(({ name }: Manifest) => name === httpGet.port);
      const url = `http://${address}:${containerPort}${httpGet.path}`;
      await this.docker('exec', NETWORK, ...UNTIL, 'wget', '-O', '/dev/null', url);
    }
    return this.report(pod, { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] });
  }

  private async wordsFor({ metadata, spec }: Manifest, container: Manifest, address: string) {
    const lists = ['Secret', 'ConfigMap'].map((kind) => this.cluster.list(this.namespace, kind));
    const objects = new Manifests((await Promise.all(lists)).flat());
    const { runAsUser, runAsGroup, fsGroup } = spec.securityContext;
    const { readOnlyRootFilesystem, capabilities, allowPrivilegeEscalation } =
      container.securityContext;
    const flags = [
      `--name=${metadata.uid}-${container.name}`,
      `--network=container:${NETWORK}`,
      `--user=${runAsUser}:${runAsGroup}`,
      `--read-only=${readOnlyRootFilesystem}`,
      `--cap-drop=${capabilities.drop}`,
      `--security-opt=no-new-privileges:${!allowPrivilegeEscalation}`,
    ];
    if (container.name === 'postgres') flags.push(`--volume=${PGVECTOR}:${PGVECTOR}:ro`);
    const env = { ...objects.environmentOf(container), TOOLPLANE_HTTP_HOST: address };
    flags.push(...Object.entries(env).map(([name, value]) => `--env=${name}=${value}`));
    for (const { name, mountPath, readOnly } of container.volumeMounts ?? []) {
      const volume = spec.volumes.find((each: Manifest) => each.name === name);
      const source = path.join(
        this.folder,
        volume.persistentVolumeClaim?.claimName ?? `${metadata.uid}-${name}`,
      );
      await writeFiles(source, objects.filesOf(volume));
      await fs.chown(source, 0, fsGroup);
      await fs.chmod(source, 0o2775);
      flags.push(`--volume=${source}:${mountPath}:${readOnly ? 'ro' : 'rw'}`);
    }
    const [program, ...words] = container.command ?? [];
    if (program) flags.push(`--entrypoint=${program}`);
    return [...flags, container.image, ...words, ...(container.args ?? [])];
  }
}
