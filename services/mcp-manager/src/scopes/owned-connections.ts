import { isDeepStrictEqual } from 'node:util';
import { type Clock, pause, Repeater } from '#concurrency';
import { Fault } from '#contracts';
import type { BridgedServer } from '../servers/bridged-server.ts';
import type { ServerAccess } from '../servers/server-access.ts';
import type { ServerConnection } from '../servers/server-connection.ts';
import type { Holders } from './holders.ts';
import { findRoom, type Occupant } from './connection-share.ts';

const REMOTE_COUNT_MAX = 2_000;
const IDLE_MS_MAX = 30 * 60_000;
const SWEEP_INTERVAL_MS = 2_000;
const ROOM_WAIT_MS = 30_000;
const ROOM_POLL_MS = 100;

/** The connection that a call needs. */
export interface Need {
  server: BridgedServer;
  owner: string;
  workspace?: string;
  /** Left out, the owner is the tenant, whose connection the server keeps open itself. */
  access?: ServerAccess;
}

export interface Lease {
  connection: ServerConnection;
  release(): void;
}

interface Held extends Need, Occupant {
  connection: ServerConnection;
  ending?: Promise<void>;
}

export class HeldElsewhere extends Error {
  constructor(readonly holder: string) {
    super('another replica holds its connection');
  }
}

/** This replica's processes and sessions, of every tenant. Each owner has one, on one replica. */
export class OwnedConnections extends Repeater {
  private readonly byOwner = new Map<string, Held>();

  constructor(
    private readonly holders: Holders,
    private readonly clock: Clock,
    private readonly processCountMax: number,
  ) {
    super('Sweeping MCP connections', SWEEP_INTERVAL_MS, () => this.sweep());
  }

  override async stop(): Promise<void> {
    await super.stop();
    await Promise.all(this.all.map((held) => this.end(held)));
  }

  of(server: BridgedServer): ServerConnection[] {
    const own = this.all.filter((held) => held.server === server && held.access);
    return own.map(({ connection }) => connection);
  }

  has(owner: string): boolean {
    return this.byOwner.has(owner);
  }

  /** Throws `HeldElsewhere`, unless that replica is the one that has gone. */
  async take(need: Need, signal: AbortSignal, goneInstance?: string): Promise<Lease> {
    const giveUpAtMs = performance.now() + ROOM_WAIT_MS;
    let isClaimed = false;
    for (;;) {
      signal.throwIfAborted();
      need.server.requireCurrent();
      const held = this.byOwner.get(need.owner);
      if (held && !held.ending && serves(held, need)) return this.lease(held);
      if (held) {
        // Two processes must not share a folder, as they would a browser's profile.
        await this.end(held, { finishCalls: true });
      } else if (!isClaimed) {
        const holder = await this.holders.claim(need.server.tenant, need.owner, goneInstance);
        if (holder !== this.holders.instance) throw new HeldElsewhere(holder);
        isClaimed = true;
      } else if (this.makeRoom(need)) {
        return this.lease(this.open(need));
      } else if (performance.now() < giveUpAtMs) {
        await pause(ROOM_POLL_MS, signal);
      } else {
        const cause = `Every connection that "${need.server.name}" could have is in a call.`;
        throw new Fault('overloaded', `${cause} Nothing was run. Try again shortly.`, 1_000);
      }
    }
  }

  async endAllOf(server: BridgedServer, options?: { finishCalls: boolean }): Promise<void> {
    const own = this.all.filter((held) => held.server === server);
    await Promise.all(own.map((held) => this.end(held, options)));
  }

  private get all(): Held[] {
    return [...this.byOwner.values()];
  }

  /** A connection that ends for another gives up its place at once, so each caller ends one. */
  private makeRoom({ server, access }: Need): boolean {
    if (!access) return true;
    const isProcess = (given: ServerAccess): boolean => given.transport === 'stdio';
    const alike = this.all.filter(
      (held) => held.access && isProcess(held.access) === isProcess(access) && !isLeaving(held),
    );
    const placeCount = isProcess(access) ? this.processCountMax : REMOTE_COUNT_MAX;
    const room = findRoom(alike, server.tenant, placeCount);
    if (typeof room === 'object') void this.end(room);
    return room !== 'full';
  }

  private open(need: Need): Held {
    const { server, owner, workspace, access } = need;
    const connection = access ? server.open(access, { owner, workspace }) : server.shared;
    const held = { ...need, connection, tenant: server.tenant, callCount: 0, lastUsedAtMs: 0 };
    this.byOwner.set(owner, held);
    return held;
  }

  private lease(held: Held): Lease {
    held.callCount += 1;
    const release = (): void => {
      held.callCount -= 1;
      held.lastUsedAtMs = this.clock.now().getTime();
    };
    return { connection: held.connection, release };
  }

  private end(held: Held, options?: { finishCalls: boolean }): Promise<void> {
    const stopping = held.access ? held.connection.link.stop(options) : Promise.resolve();
    return (held.ending ??= stopping.then(() => void this.byOwner.delete(held.owner)));
  }

  private async sweep(): Promise<void> {
    const idleSinceMs = this.clock.now().getTime() - IDLE_MS_MAX;
    const known = this.all;
    const kept = await this.holders.renew(known.map(({ owner }) => owner));
    const isIdle = (held: Held): boolean =>
      held.access !== undefined && held.callCount === 0 && held.lastUsedAtMs < idleSinceMs;
    const over = known.filter((held) => !kept.has(held.owner) || isIdle(held));
    await Promise.all(over.map((held) => this.end(held)));
    await this.holders.confirmErased([...this.byOwner.keys()]);
  }
}

const serves = (held: Held, { server, access }: Need): boolean =>
  held.server === server && (held.access === access || isDeepStrictEqual(held.access, access));

const isLeaving = ({ ending, callCount }: Held): boolean => ending !== undefined && callCount === 0;
