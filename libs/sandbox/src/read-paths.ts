import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '#contracts';
import { SCRATCH_ROOT } from './launcher/scratch.ts';
import { isWithin, realPath } from './paths.ts';

export interface Concealment {
  /** Never readable through a read path: secrets, databases, the volume of workspaces. */
  secretPaths?: string[];
  /** Hidden too, except that a read path may name something inside them. */
  privatePaths?: string[];
}

/** Landlock can only grant, so a folder with something to hide is granted entry by entry. */
function carve(path: string, hidden: string[]): string[] {
  if (hidden.includes(path)) return [];
  if (!hidden.some((each) => isWithin(each, path))) return [path];
  try {
    return readdirSync(path, { withFileTypes: true })
      .filter((entry) => !entry.isSymbolicLink())
      .flatMap((entry) => carve(join(path, entry.name), hidden));
  } catch {
    return [];
  }
}

/** Turns the paths that should be readable into real paths that hold nothing of the service. */
export class ReadPaths {
  private readonly secret: string[];
  private readonly private: string[];

  constructor({ secretPaths = [], privatePaths = [] }: Concealment) {
    this.secret = [...secretPaths, SCRATCH_ROOT].map(realPath);
    this.private = privatePaths.map(realPath);
  }

  /** Whether the names of a folder's own entries may be shown. */
  mayList(folder: string): boolean {
    return !this.secret.some((secret) => isWithin(realPath(folder), secret));
  }

  resolve(paths: readonly string[]): string[] {
    const real = new Set(paths.filter((path) => existsSync(path)).map(realPath));
    return [...real].flatMap((path) => {
      if (this.secret.some((secret) => isWithin(path, secret))) return [];
      const installation = path === PACKAGE_ROOT ? [] : [PACKAGE_ROOT];
      return carve(path, [...this.secret, ...this.private, ...installation]);
    });
  }
}
