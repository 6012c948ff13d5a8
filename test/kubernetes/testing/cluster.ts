import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { eventually } from '#testing';
import type { Manifest } from '../../deploy/testing/chart.ts';
import { forward } from '../../deploy/testing/forward.ts';
import { type Build, PAUSE_IMAGE, saveImages } from '../../deploy/testing/images.ts';
import { type Cleanup, PATH, run } from '../../deploy/testing/programs.ts';

/** Generous, since it only ends a failing test. */
export const WAIT_MS_MAX = 600_000;

const NODE_SCRIPT = 'test/kubernetes/testing/node.sh';
const NAMESPACES = ['--mount', '--net', '--pid', '--fork', '--kill-child', '--mount-proc'];
const VOLUME_COUNT = 12;

/** A real Kubernetes with one node. Its network is its own, so programs enter it to reach it. */
export class Cluster {
  private constructor(
    /** Holds `kubeconfig`, the servers' logs and `volumes/`. */
    readonly folder: string,
    /** Of a process in its network. */
    readonly pid: number,
    private readonly cleanup: Cleanup,
  ) {}

  /** Starts it with these images and the stand-ins, as `NAME:local`, and with DNS and volumes for claims of no class. */
  static async start(builds: Build[], cleanup: Cleanup): Promise<Cluster> {
    const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-cluster-'));
    cleanup.add(() => fs.rm(folder, { recursive: true, force: true }));
    const archive = path.join(folder, 'images.tar');
    await saveImages(archive, builds);
    const words = [...NAMESPACES, NODE_SCRIPT, folder, archive, PAUSE_IMAGE];
    const node = spawn('unshare', words, { env: { PATH, HOME: folder } });
    const closed = once(node, 'close');
    cleanup.add(() => (node.stdin.end(), closed));
    let output = '';
    for (const stream of [node.stdout, node.stderr]) stream.on('data', (text) => (output += text));
    await Promise.race([once(node.stdout, 'data'), closed]);
    if (!output.endsWith('ready\n')) {
      await closed;
      throw new Error(`The node did not start:\n${output}`);
    }
    const cluster = new Cluster(folder, node.pid!, cleanup);
    await cluster.addVolumes();
    return cluster;
  }

  /** Runs a program of this machine in the node's network. */
  run(program: string, words: string[], input?: string) {
    const env = { HOME: this.folder, KUBECONFIG: path.join(this.folder, 'kubeconfig') };
    return run('nsenter', [`--target=${this.pid}`, '--net', program, ...words], { env, input });
  }

  async kubectl(namespace: string, ...words: string[]): Promise<string> {
    return (await this.run('kubectl', [`--namespace=${namespace}`, ...words])).stdout.trim();
  }

  async apply(namespace: string, ...items: Manifest[]): Promise<void> {
    const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    await this.run('kubectl', [`--namespace=${namespace}`, 'apply', '--filename=-'], list);
  }

  async list(namespace: string, kind: string, ...flags: string[]): Promise<Manifest[]> {
    return JSON.parse(await this.kubectl(namespace, 'get', kind, '--output=json', ...flags)).items;
  }

  /** The namespace enforces the `restricted` profile. */
  async addNamespace(name: string): Promise<void> {
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await this.apply(name, { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
    await eventually(() => this.kubectl(name, 'get', 'serviceaccount', 'default'), WAIT_MS_MAX);
  }

  /** A port of this machine's loopback that leads to an address of the cluster. */
  forward(host: string, port: number): Promise<number> {
    return forward(this.pid, host, port, this.cleanup);
  }

  /** For the message of a failure. */
  async describe(namespace: string): Promise<string> {
    const logs = ['logs', '--selector=!none', '--all-containers', '--prefix', '--tail=8'];
    const parts = [['get', 'pods'], ['events', '--types=Warning'], logs].map((words) =>
      this.kubectl(namespace, ...words).catch((error: Error) => error.message),
    );
    return (await Promise.all(parts)).join('\n');
  }

  /** Of the type `local`, to which the kubelet applies a pod's fsGroup as a volume driver would. */
  private async addVolumes(): Promise<void> {
    const onNode = { key: 'kubernetes.io/hostname', operator: 'In', values: ['node'] };
    const volumes = Array.from({ length: VOLUME_COUNT }, (_, index) => ({
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name: `volume-${index}` },
      spec: {
        capacity: { storage: '1Ti' },
        accessModes: ['ReadWriteOnce', 'ReadWriteMany'],
        local: { path: path.join(this.folder, 'volumes', `volume-${index}`) },
        nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [onNode] }] } },
      },
    }));
    for (const { spec } of volumes) await fs.mkdir(spec.local.path, { recursive: true });
    await this.apply('default', ...volumes);
  }
}
