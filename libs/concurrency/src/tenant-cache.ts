/** What the cache itself spends on an entry, beside its key. */
const ENTRY_BYTES = 400;

interface Entry<Value> {
  value: Value;
  bytes: number;
  idleTimer?: NodeJS.Timeout;
}

interface Share<Value> {
  tenant: string;
  bytes: number;
  /** The least recently used comes first. */
  entries: Map<string, Entry<Value>>;
}

/**
 * A cache bounded in bytes, in which each tenant has its own entries. Room is always taken from
 * the tenant that holds most, so one may use what is free, but never another's equal share.
 */
export class TenantCache<Value> {
  private readonly shares = new Map<string, Share<Value>>();
  private heldBytes = 0;

  constructor(
    readonly bytesMax: number,
    private readonly idleMsMax?: number,
    private readonly onDelete?: (key: string) => void,
  ) {}

  get bytes(): number {
    return this.heldBytes;
  }

  get(tenant: string, key: string): Value | undefined {
    const entries = this.shares.get(tenant)?.entries;
    const entry = entries?.get(key);
    if (!entries || !entry) return undefined;
    if (entries.size > 1 && entries.delete(key)) entries.set(key, entry);
    entry.idleTimer?.refresh();
    return entry.value;
  }

  /** Also weighs an entry anew. One that is too large for the whole cache is not kept. */
  set(tenant: string, key: string, value: Value, valueBytes: number): void {
    this.delete(tenant, key);
    const entry: Entry<Value> = { value, bytes: valueBytes + 2 * key.length + ENTRY_BYTES };
    if (entry.bytes > this.bytesMax) return;
    if (this.idleMsMax !== undefined) {
      entry.idleTimer = setTimeout(() => this.delete(tenant, key), this.idleMsMax).unref();
    }
    const share = this.shares.get(tenant) ?? { tenant, bytes: 0, entries: new Map() };
    this.shares.set(tenant, share);
    share.entries.set(key, entry);
    share.bytes += entry.bytes;
    this.heldBytes += entry.bytes;
    while (this.heldBytes > this.bytesMax) this.evict(share);
  }

  delete(tenant: string, key: string): void {
    const share = this.shares.get(tenant);
    const entry = share?.entries.get(key);
    if (!share || !entry) return;
    clearTimeout(entry.idleTimer);
    share.entries.delete(key);
    share.bytes -= entry.bytes;
    this.heldBytes -= entry.bytes;
    if (share.entries.size === 0) this.shares.delete(tenant);
    this.onDelete?.(key);
  }

  private evict(growing: Share<Value>): void {
    let largest = growing;
    for (const share of this.shares.values()) if (share.bytes > largest.bytes) largest = share;
    const [leastRecent = ''] = largest.entries.keys();
    this.delete(largest.tenant, leastRecent);
  }
}

/** An estimate for parsed JSON, whose objects take several times the room of their text. */
export const jsonBytes = (value: unknown): number => 4 * JSON.stringify(value).length;
