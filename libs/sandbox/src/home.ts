import { randomBytes, randomInt } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { removeTree } from '#workspace';
import { createScratch, SCRATCH_ROOT } from './launcher/scratch.ts';

const claimOf = (address: string): string => join(SCRATCH_ROOT, address);

/** The link names its owner, and keeps the machine's other replicas off the address. */
function claimLoopback(): string {
  for (;;) {
    const address = [127, randomInt(2, 255), randomInt(0, 256), randomInt(1, 255)].join('.');
    try {
      symlinkSync(`${process.pid}-`, claimOf(address));
      return address;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

/** What the commands of one sandbox share, for as long as it lasts. */
export class SandboxHome {
  readonly id: string = randomBytes(12).toString('hex');
  /** Closed to commands, which may write only in `tmp` and `shm`. */
  readonly folder: string = createScratch();
  readonly tmp: string = join(this.folder, 'tmp');
  readonly shm: string = join(this.folder, 'shm');
  /** The address that stands in for 127.0.0.1 where there is no network namespace. */
  readonly loopback: string = claimLoopback();
  private readonly life = new AbortController();

  constructor() {
    mkdirSync(this.tmp);
    mkdirSync(this.shm);
  }

  get ended(): AbortSignal {
    return this.life.signal;
  }

  /** Once its commands have ended. */
  async end(): Promise<void> {
    if (this.ended.aborted) return;
    this.life.abort();
    rmSync(claimOf(this.loopback), { force: true });
    if (existsSync(this.folder)) await removeTree(this.folder);
  }
}
