import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { chmod, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { removeTree } from '#workspace';
import { createScratch } from './launcher/scratch.ts';
import { claimLoopback } from './network/loopback-claim.ts';

/** What the commands of one sandbox share, for as long as it lasts. */
export class SandboxHome {
  readonly id: string = randomBytes(12).toString('hex');
  /** Closed to commands, which may write only in `tmp` and `shm`. */
  readonly folder: string = createScratch();
  readonly tmp: string = join(this.folder, 'tmp');
  readonly shm: string = join(this.folder, 'shm');
  private readonly claim = claimLoopback();
  /** The address that stands in for 127.0.0.1 where there is no network namespace. */
  readonly loopback: string = this.claim.address;
  private readonly life = new AbortController();
  private readonly cleanUps: (() => Promise<void>)[] = [];

  /** Git's lowest level of settings, so that an identity from anywhere else wins. */
  readonly gitSettings: string = '';
  readonly gitSettingsFile: string = join(this.folder, 'gitconfig');

  /** `author` signs the commits that would have no author. */
  constructor(author?: string) {
    mkdirSync(this.tmp);
    mkdirSync(this.shm);
    if (!author) return;
    const name = author.replace(/[^\w.-]/g, '-');
    const identity = `[user]\nname = ${name}\nemail = ${name}@toolplane.invalid\n`;
    this.gitSettings = `${identity}[include]\npath = /etc/gitconfig\n`;
    writeFileSync(this.gitSettingsFile, this.gitSettings);
  }

  get ended(): AbortSignal {
    return this.life.signal;
  }

  /** While no command runs. */
  async empty(): Promise<void> {
    for (const folder of [this.tmp, this.shm]) {
      await chmod(folder, 0o700);
      for (const name of await readdir(folder)) await removeTree(join(folder, name));
    }
  }

  /** For what must be gone by the time that `end` resolves. */
  beforeEnd(cleanUp: () => Promise<void>): void {
    this.cleanUps.push(cleanUp);
  }

  /** Once its commands have ended. */
  async end(): Promise<void> {
    if (this.ended.aborted) return;
    this.life.abort();
    await Promise.all(this.cleanUps.map((cleanUp) => cleanUp()));
    this.claim.release();
    if (existsSync(this.folder)) await removeTree(this.folder);
  }
}
