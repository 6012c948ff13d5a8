import type { CoreV1Api, KubeConfig, V1Pod } from '@kubernetes/client-node';
import { messageOf } from '#contracts';
import { withinTime } from '../containers/container.ts';
import { PodConnection } from './pod-connection.ts';

const REQUEST_TIMEOUT_MS = 30_000;
const NOT_FOUND = 404;
export const SANDBOX_LABEL = 'toolplane/sandbox';
export const HEARTBEAT_ANNOTATION = 'toolplane-heartbeat';

type Client = Awaited<ReturnType<typeof connect>>;

async function connect(kubeconfig?: string) {
  if (!kubeconfig && !process.env.KUBERNETES_SERVICE_HOST) {
    throw new Error('This is not a pod, and TOOLPLANE_SANDBOX_KUBECONFIG is not set.');
  }
  const [library, { WebSocketHandler }] = await Promise.all([
    import('@kubernetes/client-node'),
    // The client's own Exec and Attach do not wait for a slow reader or writer.
    import('@kubernetes/client-node/dist/web-socket-handler.js'),
  ]);
  const config: KubeConfig = new library.KubeConfig();
  if (kubeconfig) config.loadFromFile(kubeconfig);
  else config.loadFromCluster();
  const core: CoreV1Api = config.makeApiClient(library.CoreV1Api);
  return { core, sockets: new WebSocketHandler(config) };
}

const statusOf = (error: unknown): unknown => (error as { code?: unknown }).code;

/** The client's own message is the whole response, headers included. */
function reasonOf(error: unknown): string {
  const { body, message } = error as { body?: string; message?: string };
  try {
    return (JSON.parse(body ?? '') as { message: string }).message;
  } catch {
    return message ?? messageOf(error);
  }
}

/** The namespace of the sandboxes' pods, which is all of the cluster that the service may touch. */
export class PodNamespace {
  private client?: Promise<Client>;

  constructor(
    readonly name: string,
    private readonly kubeconfig?: string,
  ) {}

  /** With `isTrial` the cluster judges the pod, and keeps nothing. */
  async create(body: V1Pod, isTrial = false): Promise<void> {
    const dryRun = isTrial ? 'All' : undefined;
    await this.ask(({ core }) => core.createNamespacedPod({ namespace: this.name, body, dryRun }));
  }

  read(name: string): Promise<V1Pod | undefined> {
    return this.find(({ core }) => core.readNamespacedPod({ namespace: this.name, name }));
  }

  async list(): Promise<V1Pod[]> {
    const query = { namespace: this.name, labelSelector: SANDBOX_LABEL };
    return (await this.ask(({ core }) => core.listNamespacedPod(query))).items;
  }

  async beat(name: string, value: string): Promise<void> {
    const body = [{ op: 'add', path: `/metadata/annotations/${HEARTBEAT_ANNOTATION}`, value }];
    await this.find(({ core }) => core.patchNamespacedPod({ namespace: this.name, name, body }));
  }

  async remove(name: string): Promise<void> {
    await this.find(({ core }) => core.deleteNamespacedPod({ namespace: this.name, name }));
  }

  async lastWarningOf(name: string): Promise<string | undefined> {
    const query = {
      namespace: this.name,
      fieldSelector: `involvedObject.name=${name},type=Warning`,
    };
    const last = (await this.ask(({ core }) => core.listNamespacedEvent(query))).items.at(-1);
    return last && `${last.reason}: ${last.message}`;
  }

  /** The query is written to the cluster's audit log, so nothing of a command may be in it. */
  open(name: string, verb: 'exec' | 'attach', query: URLSearchParams): Promise<PodConnection> {
    const path = `/api/v1/namespaces/${this.name}/pods/${name}/${verb}?${query.toString()}`;
    return this.ask(({ sockets }) =>
      PodConnection.open((receive) => sockets.connect(path, null, receive)),
    );
  }

  private async ask<Answer>(request: (client: Client) => Promise<Answer>): Promise<Answer> {
    this.client ??= connect(this.kubeconfig);
    const client = await this.client;
    try {
      return await withinTime(request(client), REQUEST_TIMEOUT_MS, 'The cluster');
    } catch (error) {
      throw new Error(reasonOf(error), { cause: error });
    }
  }

  private find<Answer>(request: (client: Client) => Promise<Answer>): Promise<Answer | undefined> {
    return this.ask(request).catch((error: Error) => {
      if (error.cause && statusOf(error.cause) === NOT_FOUND) return undefined;
      throw error;
    });
  }
}
