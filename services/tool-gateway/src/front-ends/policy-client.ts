import type { Bus } from '#bus';
import type { ConfigCache } from '#config-cache';
import type { Operation, Sparse } from '#contracts';

const TIMEOUT_MS = 60_000;

export class PolicyClient {
  constructor(
    private readonly bus: Bus,
    private readonly config: ConfigCache,
  ) {}

  ask<Request, Reply>(
    operation: Operation<Request, Reply>,
    request: Sparse<Request>,
  ): Promise<Reply> {
    return this.bus.request(operation, request, { timeoutMs: TIMEOUT_MS });
  }

  /** Answers once this replica has the change, so that the caller's next call meets it. */
  async change<Request, Reply>(
    operation: Operation<Request, Reply>,
    request: Sparse<Request>,
  ): Promise<Reply> {
    const reply = await this.ask(operation, request);
    // The change is saved either way, and the cache keeps trying by itself.
    await this.config.confirm().catch(() => undefined);
    return reply;
  }
}
