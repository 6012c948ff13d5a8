import type { V1Pod } from '@kubernetes/client-node';
import { pause } from '#concurrency';
import {
  type Container,
  type ContainerProcess,
  EXIT_KILLED,
  type ProcessSpec,
  withinTime,
} from '../containers/container.ts';
import type { PodConnection } from './pod-connection.ts';
import { GAUGE_SCRIPT, PodGauge, type Reading } from './pod-gauge.ts';
import type { PodNamespace } from './pod-namespace.ts';
import { become, openShell, scriptFor } from './pod-shell.ts';
import { awaitStart } from './pod-start.ts';

const SPARE_KEPT_MS = 30_000;
const END_WAIT_MS = 30_000;
const STATUS_POLL_MS = 250;
const STATUS_POLL_COUNT_MAX = 20;

export interface PodHost {
  namespace: PodNamespace;
  /** The names of the pods that this replica holds. */
  own: Set<string>;
  startTimeoutMs: number;
}

export class PodContainer implements Container {
  readonly gone: Promise<void>;
  private readonly gauge = new PodGauge(() =>
    this.launch({ argv: ['/bin/sh', '-c', GAUGE_SCRIPT] }),
  );
  /** Opening a shell is most of a command's cost, so one is opened ahead of need. */
  private spare?: Promise<PodConnection | undefined>;
  private hasEnded = false;
  private wasOutOfMemory = false;

  private constructor(
    private readonly host: PodHost,
    readonly name: string,
    /** The input of its first process. */
    private readonly lifeline: PodConnection,
  ) {
    for (const stream of [lifeline.stdout, lifeline.stderr]) stream.resume();
    this.gone = lifeline.closed.then(() => {
      this.hasEnded = true;
      if (!host.own.delete(name)) return;
      // It ended by itself or was cut off. Its status is read first, and the reaper makes up for a failure.
      const remove = (): void => void host.namespace.remove(name).catch(() => undefined);
      setTimeout(remove, STATUS_POLL_MS * STATUS_POLL_COUNT_MAX).unref();
    });
  }

  static async start(host: PodHost, name: string, pod: V1Pod): Promise<PodContainer> {
    const { namespace, own } = host;
    let lifeline: PodConnection | undefined;
    own.add(name);
    try {
      const { labels, annotations } = pod.metadata ?? {};
      await namespace.create({ metadata: { name, labels, annotations }, spec: pod.spec });
      await awaitStart(namespace, name, host.startTimeoutMs);
      const streams = new URLSearchParams({ stdin: 'true', stdout: 'true' });
      lifeline = await namespace.open(name, 'attach', streams);
      lifeline.stdin.write('\n');
      await lifeline.line();
      return new PodContainer(host, name, lifeline);
    } catch (error) {
      lifeline?.disconnect();
      own.delete(name);
      await namespace.remove(name).catch(() => undefined);
      throw error;
    }
  }

  async exec(spec: ProcessSpec): Promise<ContainerProcess | undefined> {
    if (this.hasEnded) return undefined;
    const shell = await this.launch(spec).catch(async (error: unknown) => {
      if (await this.isRunning()) throw error;
    });
    if (!shell) return undefined;
    const { stdin, stdout, stderr } = shell;
    return {
      stdin,
      stdout,
      stderr,
      exitCode: () => this.exitCodeOf(shell),
      disconnect: () => shell.disconnect(),
    };
  }

  /** Resolves once its processes have ended, which the cluster's own answer does not wait for. */
  async remove(): Promise<void> {
    this.host.own.delete(this.name);
    this.lifeline.stdin.end();
    try {
      await this.host.namespace.remove(this.name);
      await withinTime(this.gone, END_WAIT_MS, 'The pod');
    } finally {
      this.lifeline.disconnect();
    }
  }

  measure(): Promise<Reading> {
    return this.gauge.read();
  }

  async memoryBytes(): Promise<number> {
    return (await this.measure()).memoryBytes;
  }

  lackedMemory(): Promise<boolean> {
    return Promise.resolve(this.wasOutOfMemory);
  }

  private async launch(spec: ProcessSpec): Promise<PodConnection> {
    const script = scriptFor(spec);
    const spare = spec.terminal ? undefined : await this.takeSpare();
    const started = spare && (await become(spare, script).catch(() => undefined));
    return (
      started ?? become(await openShell(this.host.namespace, this.name, spec.terminal), script)
    );
  }

  private takeSpare(): Promise<PodConnection | undefined> | undefined {
    const taken = this.spare;
    const next = openShell(this.host.namespace, this.name).catch(() => undefined);
    this.spare = next;
    setTimeout(() => {
      if (this.spare !== next) return;
      this.spare = undefined;
      void next.then((shell) => shell?.disconnect());
    }, SPARE_KEPT_MS).unref();
    return taken;
  }

  private async isRunning(): Promise<boolean> {
    const pod = await this.host.namespace.read(this.name);
    return !this.hasEnded && pod?.status?.phase === 'Running' && !pod.metadata?.deletionTimestamp;
  }

  /** For want of memory the kubelet has the whole container killed, and says so a moment later. */
  private async exitCodeOf({ exitCode }: PodConnection): Promise<number | undefined> {
    if (exitCode !== undefined && exitCode !== EXIT_KILLED) return exitCode;
    const probe = await openShell(this.host.namespace, this.name).catch(() => undefined);
    probe?.disconnect();
    if (probe) return exitCode;
    for (let poll = 0; poll < STATUS_POLL_COUNT_MAX; poll += 1) {
      const pod = await this.host.namespace.read(this.name).catch(() => undefined);
      const ending = pod?.status?.containerStatuses?.[0]?.state?.terminated;
      this.wasOutOfMemory ||= ending?.reason === 'OOMKilled';
      if (!pod || ending) break;
      await pause(STATUS_POLL_MS);
    }
    return this.wasOutOfMemory ? EXIT_KILLED : undefined;
  }
}
