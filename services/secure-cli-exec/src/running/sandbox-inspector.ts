import { InFlight } from '#concurrency';
import { type SandboxConfig, sandboxFor } from '#config';
import type { ConfigCache } from '#config-cache';
import type { Finding } from '#contracts';
import { sweepScratch } from '#sandbox';
import { type Diagnostician, found, type Worker } from '#service';
import { log } from '#telemetry';
import type { Sandboxes } from './sandboxes.ts';

const FINDINGS_REMEMBERED_MAX = 1_000;

export interface SandboxFinding {
  /** Whether calls are refused. If not, the message names a gap in the confinement. */
  isUnusable: boolean;
  message: string;
}

/** Tries each sandbox that an agent is configured with, so that nobody waits for a call to fail. */
export class SandboxInspector implements Worker, Diagnostician {
  private readonly logged = new Set<string>();
  private readonly inspections = new InFlight();
  private stopListening?: () => void;

  constructor(
    private readonly config: ConfigCache,
    private readonly sandboxes: Sandboxes,
  ) {}

  async start(): Promise<void> {
    await sweepScratch().catch((error: unknown) =>
      log.warn({ error }, 'Old private folders could not be removed'),
    );
    this.sandboxes.cluster?.reaper.repeater.start();
    this.stopListening = this.config.onChange((tenants) => void this.report(tenants));
  }

  async stop(): Promise<void> {
    this.stopListening?.();
    await this.sandboxes.cluster?.reaper.repeater.stop();
    await this.inspections.idle();
  }

  async inspect(tenants?: string[]): Promise<SandboxFinding[]> {
    const findings = new Map<string, SandboxFinding>();
    for (const config of await this.configsOf(tenants ?? (await this.config.tenants()))) {
      const checked = await this.sandboxes.select(config).check();
      const subject = `The ${config.backend} sandbox`;
      const messages = checked.ok
        ? checked.value.map((gap) => `${subject} has a gap. ${gap}`)
        : [`${subject} is unusable, so commands are refused. ${checked.error.message}`];
      for (const message of messages) findings.set(message, { isUnusable: !checked.ok, message });
    }
    return [...findings.values()];
  }

  async diagnose(): Promise<Finding[]> {
    const findings = await this.inspect();
    if (findings.length === 0) return [found.ok('sandbox', "Every agent's sandbox works.")];
    const advice = 'Mend this, or choose another sandbox.backend. See docs/sandboxes.md.';
    return findings.map(({ isUnusable, message }) =>
      found[isUnusable ? 'failed' : 'warning']('sandbox', message, advice),
    );
  }

  private async configsOf(tenants: string[]): Promise<SandboxConfig[]> {
    const known = new Set(await this.config.tenants());
    const distinct = new Map<string, SandboxConfig>();
    for (const tenant of tenants.filter((name) => known.has(name))) {
      const snapshot = await this.config.snapshot(tenant);
      for (const agentId of Object.keys(snapshot.config.agents)) {
        const config = sandboxFor(snapshot, agentId);
        distinct.set(`${config.backend} ${config.image} ${config.runtime_class}`, config);
      }
    }
    return [...distinct.values()];
  }

  private async report(tenants: string[]): Promise<void> {
    this.inspections.enter();
    try {
      if (this.logged.size > FINDINGS_REMEMBERED_MAX) this.logged.clear();
      for (const { isUnusable, message } of await this.inspect(tenants)) {
        if (!this.logged.has(message)) log[isUnusable ? 'error' : 'warn'](message);
        this.logged.add(message);
      }
    } catch (error) {
      log.warn({ error }, 'The sandboxes could not be checked');
    } finally {
      this.inspections.leave();
    }
  }
}
