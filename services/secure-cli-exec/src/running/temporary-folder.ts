import { tmpdir } from 'node:os';
import { measure, type Usage } from '#workspace';

export const TEMPORARY_VOLUME: string = tmpdir();

/** Measuring by the clock takes at most one part in this many of the service's time. */
const REST_FACTOR = 20;
/** A folder with fewer is measured whenever that is asked. */
const CHEAP_ENTRIES = 100;

/** What a sandbox's temporary folders hold. They outlast its commands, and so does their count. */
export class TemporaryFolder {
  usage: Usage = { bytes: 0, entries: 0 };
  /** Unknown until a command has started, and for a container. */
  path?: string;
  private restsUntilMs = 0;
  private due?: NodeJS.Timeout;

  constructor(
    readonly tenant: string,
    readonly workspaceRoot: string,
    /** Secrets lie in a folder there that must stay closed. */
    private readonly hasSecrets = false,
  ) {}

  async measure(): Promise<void> {
    if (!this.path) return;
    const startedMs = performance.now();
    this.usage = await measure(TEMPORARY_VOLUME, [this.path], { opensClosed: !this.hasSecrets });
    this.restsUntilMs = performance.now() + (performance.now() - startedMs) * REST_FACTOR;
  }

  /** A package manager's cache must not slow every later command, so nobody waits for a large one. */
  async measureSoon(): Promise<void> {
    if (this.usage.entries < CHEAP_ENTRIES) return this.measure();
    const measure = (): void => {
      void this.measure()
        .catch(() => undefined)
        .finally(() => (this.due = undefined));
    };
    if (this.due) return;
    this.due = setTimeout(measure, Math.max(0, this.restsUntilMs - performance.now())).unref();
  }
}
