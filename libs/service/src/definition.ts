import type { Type } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { Removal, ServiceName } from '#contracts';
import type { Cipher, Schema } from '#event-store';
import type { Diagnostician } from './diagnosis/finding.ts';

/** A class as a key to its provider, even when only a factory may construct it. */
export interface Token<Instance> {
  prototype: Instance;
}

/** A part of a service that works in the background. */
export interface Worker {
  /** Called before the first request. It must not wait for another service. */
  start?(): void | Promise<void>;
  /** Called once no more requests are taken: release those who wait, finish what is under way. */
  drain?(timeoutMs: number): void | Promise<void>;
  stop(): void | Promise<void>;
}

export interface RemovalHook {
  /** Those that the service publishes from tables of its own, beside its schema's streams. */
  streamTypes?: string[];
  /** Runs before the tenant's rows are deleted, and may run again. It yields after each short step. */
  prepare(removal: Removal): AsyncIterable<void>;
}

export interface ServiceDefinition {
  name: ServiceName;
  /**
   * May inject ServiceSettings, Clock, Bus, Responder and ConfigCache; with schemas, Database; and
   * with event tables, EventStore.
   */
  module: Type;
  schemas?: Schema[];
  /** Started in this order, and stopped in the reverse. */
  workers?: Token<Worker>[];
  /** For the service that owns the keys. The others get theirs from it, through ConfigCache. */
  ciphers?: Token<{ cipherOf(tenant: string): Promise<Cipher> }>;
  /** Adds the service's own checks to `toolplane doctor`. */
  diagnostician?: Token<Diagnostician>;
  /** For a service that keeps more of a tenant than the rows that name it. */
  removalHook?: Token<RemovalHook>;
  /** For the service that serves more over HTTP than its probes. It listens at `httpUrl`. */
  configureHttp?(app: NestFastifyApplication, httpUrl: string): void | Promise<void>;
}
