import fs from 'node:fs/promises';
import path from 'node:path';
import { type Clock, Repeater } from '#concurrency';
import type { Snapshot } from '#config';
import type { ConfigCache } from '#config-cache';
import type { Cipher } from '#event-store';
import { newRecordId, type UsageEvents, type UsageReader } from '#journal';
import type { ServiceSettings } from '#service';
import { workspaceOf } from '#tool-kit';
import { measure, tenantFolder, userFolder } from '#workspace';
import type { Metering } from '../../calls/usage/metering.ts';

const ROUND_MS = 10 * 60_000;
const TOOL = '(storage)';

interface Share {
  agent_id: string;
  user_id: string;
  bytes: number;
}

/** Measures each tenant's files once a day. Replicas that race record each share once. */
export class StorageMeter extends Repeater {
  constructor(
    private readonly metering: Metering,
    private readonly events: UsageEvents,
    private readonly reader: UsageReader,
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
    private readonly clock: Clock,
  ) {
    super('Metering storage', ROUND_MS, () => this.round());
  }

  /** One tenant's failure does not hold up the others. */
  async round(): Promise<void> {
    if (!this.config.isConfirmed) return;
    const failures: unknown[] = [];
    for (const tenant of await this.config.tenants()) {
      if (this.stopped) return;
      await this.meter(tenant).catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }

  private async meter(tenant: string): Promise<void> {
    const day = `storage.${this.clock.now().toISOString().slice(0, 10)}`;
    if (await this.events.has(tenant, day)) return;
    const record_id = newRecordId();
    const snapshot = await this.config.snapshot(tenant);
    let bytes = await this.bytesIn(this.onVolume(tenantFolder(snapshot.naming_key, tenant)));
    if (bytes === 0) return;
    const record = (id: string, { bytes: storage_byte_days, ...owner }: Share): Promise<void> => {
      const readings = [{ units: { storage_byte_days } }];
      return this.metering.record({ id, tenant, ...owner, tool: TOOL, record_id, readings });
    };
    const cipher = await this.config.cipherOf(tenant);
    for await (const share of this.workspacesOf(snapshot)) {
      if (this.stopped) return;
      await record(`${day}.${idOf(cipher, share)}`, share);
      bytes -= share.bytes;
    }
    // Teams' folders and the like. It comes last, since it marks the day as done.
    await record(day, { agent_id: '', user_id: '', bytes: Math.max(bytes, 0) });
  }

  private async *workspacesOf(snapshot: Snapshot): AsyncGenerator<Share> {
    const { tenant, naming_key, config } = snapshot;
    for (const user_id of ['', ...(await this.reader.users(tenant))]) {
      const folder = this.onVolume(userFolder(naming_key, tenant, user_id));
      const present = new Set(await fs.readdir(folder).catch(() => []));
      for (const agent_id of present.size > 0 ? Object.keys(config.agents) : []) {
        const { root } = workspaceOf(this.settings.workspaceRoot, snapshot, agent_id, user_id);
        if (!present.has(path.basename(root))) continue;
        yield { agent_id, user_id, bytes: await this.bytesIn(root) };
      }
    }
  }

  private onVolume(folder: string): string {
    return path.join(this.settings.workspaceRoot, folder);
  }

  private async bytesIn(folder: string): Promise<number> {
    return (await measure(this.settings.workspaceRoot, [folder])).bytes;
  }
}

const idOf = (cipher: Cipher, { agent_id, user_id }: Share): string =>
  cipher.digest('storage', JSON.stringify([agent_id, user_id]));
