import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '#testing';
import { CHART, type Manifest, Manifests, readProjectFile } from '../../deploy/testing/chart.ts';
import { NATS_IMAGE, POSTGRES_IMAGE } from '../../deploy/testing/images.ts';
import { type Cluster, WAIT_MS_MAX } from './cluster.ts';

export const TENANTS = ['acme', 'globex'];
export const LOOP_URL = 'http://loop.agents:8080';
/** Each look starts kubectl, which takes the time of the pods that are awaited. */
const POLL_MS = 1_000;

/** A chart, and the tag of the image that goes with it. */
export interface Release {
  chart: string;
  image: string;
}

export const TODAY: Release = { chart: CHART, image: 'runtime' };

const tenant = {
  agents: { main: {}, ada: {} },
  teams: { shop: { lead: 'main', members: ['ada'] } },
  mcp_servers: {
    ledger: { transport: 'streamable-http', url: `${LOOP_URL}/mcp`, agent_grants: { main: {} } },
  },
};

const CONFIG = {
  tools: { rate_limit_per_hour: 0 },
  network: { allow_private: ['10.96.0.0/24'] },
  tenants: Object.fromEntries(TENANTS.map((name) => [name, tenant])),
};

async function exchange(url: string, body?: object, headers = {}): Promise<any> {
  const response = await fetch(url, {
    method: body ? 'POST' : 'GET',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  return response.json();
}

async function urlOf(cluster: Cluster, namespace: string, service: string) {
  const words = ['get', 'service', service, '--output=jsonpath={.spec.clusterIP}'];
  const port = await cluster.forward(await cluster.kubectl(namespace, ...words), 8080);
  return `http://127.0.0.1:${port}`;
}

export type Loop = (route: string, body?: object) => Promise<any>;

/** Runs loop.mjs in the namespace `agents`, inside the image for the sake of its packages. */
export async function startLoop(cluster: Cluster): Promise<Loop> {
  const metadata = { name: 'loop', labels: { app: 'loop' } };
  const data = { 'loop.mjs': readProjectFile('test/kubernetes/testing/loop.mjs') };
  const container = {
    name: 'loop',
    image: `${TODAY.image}:local`,
    command: ['node', '--preserve-symlinks-main', '/app/loop/loop.mjs'],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
    volumeMounts: [{ name: 'loop', mountPath: '/app/loop' }],
  };
  const spec = {
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [container],
    volumes: [{ name: 'loop', configMap: { name: 'loop' } }],
  };
  await cluster.addNamespace('agents');
  await cluster.apply(
    'agents',
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data },
    { apiVersion: 'v1', kind: 'Pod', metadata, spec },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: metadata.labels, ports: [{ port: 8080 }] },
    },
  );
  const url = await urlOf(cluster, 'agents', 'loop');
  await eventually(() => exchange(`${url}/marks`), WAIT_MS_MAX);
  return (route, body) => exchange(url + route, body);
}

/** One release of the chart in a namespace of its own, as its operator and its tenants reach it. */
export class Installation {
  /** Each tenant's key for its agent loop. */
  readonly keys: Record<string, string> = {};
  secrets: Record<string, string> = {};
  private gatewayUrl?: string;

  constructor(
    readonly cluster: Cluster,
    readonly namespace: string,
    readonly loop: Loop,
  ) {}

  kubectl(...words: string[]): Promise<string> {
    return this.cluster.kubectl(this.namespace, ...words);
  }

  async helm(words: string[]): Promise<string> {
    const flags = [`--namespace=${this.namespace}`, `--timeout=${WAIT_MS_MAX}ms`];
    try {
      return (await this.cluster.run('helm', [...words, ...flags])).stdout;
    } catch (error) {
      throw new Error(`${String(error)}\n${await this.cluster.describe(this.namespace)}`);
    }
  }

  /** Installs or upgrades. Later values override earlier ones. */
  async deploy({ chart, image }: Release, ...values: object[]): Promise<void> {
    const common = {
      image: { repository: image, tag: 'local' },
      nats: { bundled: { image: `${NATS_IMAGE}:local` } },
      postgres: { bundled: { image: `${POSTGRES_IMAGE}:local` } },
      config: CONFIG,
    };
    const flags = [common, ...values].map((each) => `--set-json=${JSON.stringify(each)}`);
    await this.helm(['upgrade', '--install', 'toolplane', chart, '--wait', ...flags]);
    this.secrets = await this.storedSecrets();
    this.gatewayUrl ??= await urlOf(this.cluster, this.namespace, 'toolplane-tool-gateway');
  }

  async storedSecrets(): Promise<Record<string, string>> {
    const secrets = await this.cluster.list(this.namespace, 'secrets', '--selector=owner!=helm');
    return new Manifests(secrets).secret('toolplane-secrets');
  }

  pods(component: string): Promise<Manifest[]> {
    const selector = `--selector=app.kubernetes.io/component=${component}`;
    return this.cluster.list(this.namespace, 'pods', selector);
  }

  /** Waits until each workload has its number of pods, all ready, and no other pod is left. */
  async settle(): Promise<void> {
    await eventually(async () => {
      const all = new Manifests(await this.cluster.list(this.namespace, 'deploy,sts,pods'));
      const workloads = all.ofKind('Deployment', 'StatefulSet');
      const pods = all.ofKind('Pod').filter(({ spec }) => spec.restartPolicy === 'Always');
      const wanted = workloads.reduce((sum, { spec }) => sum + spec.replicas, 0);
      const isUp = ({ metadata, status }: Manifest) =>
        !metadata.deletionTimestamp && status.containerStatuses?.[0].ready;
      if (pods.length === wanted && pods.every(isUp)) return;
      await sleep(POLL_MS);
      throw new Error(`${pods.filter(isUp).length} of ${pods.length} pods are up, not ${wanted}.`);
    }, WAIT_MS_MAX);
  }

  /** Over NATS, from the loop's pod, in the tenant's own account. */
  ask(name: string, subject: string, body: object, key = this.keys[name]): Promise<any> {
    const login = {
      servers: this.natsAddress,
      user: `tenant-${name}`,
      pass: this.secrets[`nats-tenant-${name}`],
    };
    return this.loop('/ask', { login, key, subject, body });
  }

  /** The same, with a key or a token as the only login. */
  askWith(key: string, subject: string, body: object): Promise<any> {
    return this.loop('/ask', {
      login: { servers: this.natsAddress, token: key },
      key,
      subject,
      body,
    });
  }

  private get natsAddress(): string {
    return `toolplane-nats.${this.namespace}:4222`;
  }

  /** With the master key. */
  admin(route: string, body?: object): Promise<any> {
    // A connection that was kept may lead to a pod that is gone.
    const headers = { authorization: `Bearer ${this.secrets['master-keys']}`, connection: 'close' };
    return exchange(`${this.gatewayUrl}/v1/admin/${route}`, body, headers);
  }

  /** The command line, with the master key, from the loop's pod. */
  async toolplane(words: string[], input = ''): Promise<string> {
    const env = [
      `TOOLPLANE_URL=http://toolplane-tool-gateway.${this.namespace}:8080`,
      `TOOLPLANE_KEY=${this.secrets['master-keys']}`,
    ];
    const exec = ['--namespace=agents', 'exec', '--stdin', 'loop', '--', 'env', ...env];
    return (await this.cluster.run('kubectl', [...exec, 'toolplane', ...words], input)).stdout;
  }
}
