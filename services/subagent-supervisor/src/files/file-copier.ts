import { type CallContext, isFault, type Media } from '#contracts';
import { cut } from '#tool-kit';
import { RUN_FILES_MAX } from '../runs/run.decider.ts';
import type { Run } from '../runs/run.types.ts';
import type { Workspaces } from './workspaces.ts';

const COPIED_BYTES_MAX = 256 * 1024 * 1024;
const PROBLEM_CHARACTERS_MAX = 300;

export interface Carried {
  media: Media[];
  /** The copy that each path which was given as text led to. */
  named: [spelled: string, kept: string][];
  /** To add to the text: says which files were left behind, and why. */
  note: string;
}

/**
 * Copies a run's files as they are when it ends. A workspace that sees them anyway gets kept copies,
 * and any other gets its own, in a folder where they overwrite nothing.
 */
export class FileCopier {
  constructor(private readonly workspaces: Workspaces) {}

  async copy(run: Run, files: (Media | string)[], to: CallContext): Promise<Carried> {
    const carried: Carried = { media: [], named: [], note: '' };
    if (!run.brief || files.length === 0) return carried;
    const source = this.workspaces.of(run.tenant, run.brief.context);
    const reader = this.workspaces.of(run.tenant, to).owner;
    const folder = `results/${run.id.slice(0, 8)}`;
    const kept = new Map<string, Media>();
    const problems = files.length > 2 * RUN_FILES_MAX ? ['too many files were named.'] : [];
    let bytesLeft = COPIED_BYTES_MAX;
    for (const named of files.slice(0, 2 * RUN_FILES_MAX)) {
      try {
        const path = await source.resolve(typeof named === 'string' ? named : named.path);
        let file = kept.get(path);
        if (!file) {
          file = await source.keep(named, { path, reader, folder, bytes_max: bytesLeft });
          bytesLeft -= file.size;
          kept.set(path, file);
        }
        if (typeof named === 'string') carried.named.push([named, file.path]);
      } catch (error) {
        if (!isFault(error, 'tool_failed', 'too_large', 'quota_exceeded')) throw error;
        problems.push(cut(error.message, PROBLEM_CHARACTERS_MAX));
      }
    }
    const note = problems.map((problem) => `\n[A file was left behind: ${problem}]`).join('');
    return { ...carried, media: [...kept.values()], note };
  }
}
