import { randomUUID } from 'node:crypto';

import { planeTime } from '#concurrency';
import { ignoring } from '#workspace';

import type { Io } from './io.ts';

const RENEW_MS = 5_000;
const LEASE_MS = 30_000;

/** `shared` is for calls and readers. `sole` is for whoever restores or prunes. */
export type TurnKind = 'shared' | 'sole';

/**
 * A mark on the volume, which says to every replica that someone is at work on a workspace. Each
 * leaves its own and then looks for others', so of two rivals at least one sees the other.
 */
export class Turn {
  private readonly timer = setInterval(
    () => void this.renew().catch(() => undefined),
    RENEW_MS,
  ).unref();

  private constructor(
    private readonly io: Io,
    private readonly folder: string,
    readonly name: string,
  ) {}

  static async take(io: Io, folder: string, kind: TurnKind): Promise<Turn> {
    const name = `${kind}.${randomUUID()}`;
    await io.writeFile(`${folder}/${name}`, '');
    const turn = new Turn(io, folder, name);
    await turn.renew().catch(async (error: unknown) => {
      await turn.leave();
      throw error;
    });
    return turn;
  }

  /** Throws if the turn was lost. */
  async renew(): Promise<void> {
    const seconds = planeTime.nowMs() / 1000;
    await this.io.utimes(`${this.folder}/${this.name}`, seconds, seconds);
  }

  /** The time by the volume's own clock, which is the one that stamps files. */
  async volumeTimeMs(): Promise<number> {
    await this.renew();
    return (await this.io.lstat(`${this.folder}/${this.name}`)).ctimeMs;
  }

  /** The names of the others' marks of one kind. Those of a gateway that has died are removed. */
  async others(kind: TurnKind): Promise<string[]> {
    const living: string[] = [];
    for (const name of await this.io.readdir(this.folder)) {
      if (name === this.name || !name.startsWith(kind)) continue;
      const stats = await this.io.lstat(`${this.folder}/${name}`).catch(ignoring('ENOENT'));
      if (stats && planeTime.nowMs() - stats.mtimeMs < LEASE_MS) living.push(name);
      else await this.io.unlink(`${this.folder}/${name}`).catch(ignoring('ENOENT'));
    }
    return living;
  }

  /** A mark that cannot be removed runs out. */
  async leave(): Promise<void> {
    clearInterval(this.timer);
    await this.io.unlink(`${this.folder}/${this.name}`).catch(() => undefined);
  }
}
