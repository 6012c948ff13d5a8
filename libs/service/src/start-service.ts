import type { Type } from '@nestjs/common';
import { Clock, pause } from '#concurrency';
import type { ServiceDefinition, Token, Worker } from './definition.ts';
import { observeHealth } from './health-metrics.ts';
import { HttpServer } from './http-server.ts';
import { Infrastructure } from './infrastructure.ts';
import { createNestApplication } from './nest-application.ts';
import type { ServiceSettings } from './settings.ts';
import { TenantPurger } from './tenant-purger.ts';

/** Work that the drain time cuts short still gets to say so. */
const REPLY_GRACE_MS = 1_000;

export interface StartOptions {
  clock?: Clock;
  /** How long to wait for NATS and Postgres. Services start in any order, so by default, for ever. */
  patienceMs?: number;
  /** Services that share a process leave the HTTP port to the gateway. */
  probes?: boolean;
  /** Further reasons not to be ready, from whoever runs the servers. */
  moreProblems?: () => Promise<string[]>;
}

export interface RunningService {
  httpUrl?: string;
  get<Instance>(token: Token<Instance>): Instance;
  /** Takes no more work, and finishes what is under way within the drain time. */
  drain(): Promise<void>;
  /** Drains, and lets go of all. */
  stop(): Promise<void>;
}

export async function startService(
  definition: ServiceDefinition,
  settings: ServiceSettings,
  { clock = new Clock(), patienceMs = Infinity, probes = true, moreProblems }: StartOptions = {},
): Promise<RunningService> {
  const undo: (() => void | Promise<void>)[] = [];
  const release = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) await step();
  };
  try {
    const { drainMs, drainDelayMs } = settings;
    const http = new HttpServer();
    const httpUrl =
      probes || definition.configureHttp ? await http.listen(settings.http) : undefined;
    undo.push(() => http.close());
    const infrastructure = await Infrastructure.connect(definition, settings, clock, patienceMs);
    undo.push(() => infrastructure.stop());
    const nest = await createNestApplication(definition, infrastructure, httpUrl);
    undo.push(() => nest.context.close());

    const get = <Instance>(token: Token<Instance>): Instance =>
      nest.context.get(token as Type<Instance>, { strict: false });
    const { ciphers, removalHook } = definition;
    if (ciphers) infrastructure.cipherOf = (tenant) => get(ciphers).cipherOf(tenant);
    await infrastructure.start();
    const workers: Worker[] = (definition.workers ?? []).map(get);
    const { bus, config, database } = infrastructure;
    if (database && !ciphers) {
      workers.push(
        new TenantPurger(definition, bus, config, database, removalHook && get(removalHook)),
      );
    }
    for (const worker of workers) {
      await worker.start?.();
      undo.push(() => worker.stop());
    }
    undo.push(observeHealth(infrastructure));
    http.application = await nest.listen();
    http.problems = async () => [
      ...(await infrastructure.problems()),
      ...((await moreProblems?.()) ?? []),
    ];
    await bus.connection.flush();

    const finishWork = async (): Promise<void> => {
      http.announceStop();
      if (drainDelayMs > 0) await pause(drainDelayMs);
      await infrastructure.responder.withdraw();
      await Promise.all([
        infrastructure.responder.drain(drainMs + REPLY_GRACE_MS),
        http.drain(drainMs + REPLY_GRACE_MS),
        ...workers.map(async (worker) => worker.drain?.(drainMs)),
      ]);
    };
    let draining: Promise<void> | undefined;
    let stopping: Promise<void> | undefined;
    const drain = (): Promise<void> => (draining ??= finishWork());
    return { httpUrl, get, drain, stop: () => (stopping ??= drain().then(release)) };
  } catch (error) {
    await release();
    throw error;
  }
}
