import fs from 'node:fs';

import { anchorOf, bytesOf, type Disk } from './disk.ts';
import { codeOf, ignoring } from './faults.ts';

const OWNER_MAY_LIST = 0o500;
/** Each other walk closes a folder once. A command that keeps closing it must not hold this one. */
const TRIES_MAX = 16;

/** Takes a step that needs a folder's permissions. */
export type Reach = <Value>(step: () => Value | Promise<Value>) => Promise<Value>;

export const asItIs: Reach = async (step) => step();

/** A folder that a walk is in. A command can close one to its owner, and must not hide files by that. */
export class WalkedFolder {
  readonly anchor: string;
  private closedMode?: number;

  constructor(
    private readonly disk: Disk,
    private readonly descriptor: number,
    path: string,
  ) {
    this.anchor = anchorOf(descriptor, path);
  }

  /** Any step may have to open it, since another walk that had it open closes it on leaving. */
  readonly opening: Reach = async (step) => {
    for (let tries = 1; ; tries += 1) {
      try {
        return await step();
      } catch (error) {
        if (codeOf(error) !== 'EACCES' || tries === TRIES_MAX) throw error;
        await this.open();
      }
    }
  };

  async leave(): Promise<void> {
    try {
      if (this.closedMode !== undefined) await this.setMode(this.closedMode);
    } finally {
      await this.disk.close(this.descriptor);
    }
  }

  private async open(): Promise<void> {
    const { mode } = await this.disk.stat(this.descriptor);
    if ((mode & OWNER_MAY_LIST) === OWNER_MAY_LIST) return;
    this.closedMode = mode;
    await this.setMode(mode | OWNER_MAY_LIST);
  }

  private setMode(mode: number): Promise<void> {
    return fs.promises
      .chmod(bytesOf(this.anchor), mode)
      .catch(ignoring('EPERM', 'EROFS', 'ENOENT'));
  }
}
