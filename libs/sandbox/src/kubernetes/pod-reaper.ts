import { Repeater } from '#concurrency';
import { HEARTBEAT_ANNOTATION, type PodNamespace } from './pod-namespace.ts';

const LOOK_INTERVAL_MS = 60_000;
export const SILENT_LOOKS_MAX = 4;

/**
 * Each replica marks its own pods at every look, and removes those whose mark has stopped changing.
 * Looks are counted, so no two clocks are compared.
 */
export class PodReaper {
  readonly own: Set<string> = new Set();
  readonly repeater: Repeater = new Repeater('Reaping pods', LOOK_INTERVAL_MS, () => this.look());
  private others = new Map<string, { mark?: string; silentLooks: number }>();
  private lookCount = 0;

  constructor(private readonly namespace: PodNamespace) {}

  async look(): Promise<void> {
    this.lookCount += 1;
    const pods = await this.namespace.list();
    const before = this.others;
    this.others = new Map();
    const failures: unknown[] = [];
    const note = (error: unknown): void => void failures.push(error);
    for (const { metadata: { name = '', annotations } = {} } of pods) {
      if (this.own.has(name)) {
        await this.namespace.beat(name, String(this.lookCount)).catch(note);
        continue;
      }
      const mark = annotations?.[HEARTBEAT_ANNOTATION];
      const known = before.get(name);
      const silentLooks = known && known.mark === mark ? known.silentLooks + 1 : 0;
      this.others.set(name, { mark, silentLooks });
      if (silentLooks >= SILENT_LOOKS_MAX) await this.namespace.remove(name).catch(note);
    }
    if (failures.length > 0) throw failures[0];
  }
}
