import type { ConfigCache } from '#config-cache';
import { type CallContext, isFault, type Media } from '#contracts';
import type { ServiceSettings } from '#service';
import { cut, workspaceOf } from '#tool-kit';
import { originalOf, TEAM_FOLDER, type Workspace } from '#workspace';
import { RUN_FILES_MAX } from '../runs/run.decider.ts';
import type { Run } from '../runs/run.types.ts';
import { keepFile, mediaOf } from './media.ts';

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
  constructor(
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
  ) {}

  async copy(run: Run, files: (Media | string)[], to: CallContext): Promise<Carried> {
    const carried: Carried = { media: [], named: [], note: '' };
    if (!run.brief || files.length === 0) return carried;
    const source = await this.workspaceOf(run.tenant, run.brief.context);
    const target = await this.workspaceOf(run.tenant, to);
    const kept = new Map<string, Media>();
    const problems = files.length > 2 * RUN_FILES_MAX ? ['too many files were named.'] : [];
    let bytesLeft = COPIED_BYTES_MAX;
    for (const named of files.slice(0, 2 * RUN_FILES_MAX)) {
      try {
        const path = await source.resolve(typeof named === 'string' ? named : named.path);
        let file = kept.get(path);
        if (!file) {
          const options = { bytesMax: bytesLeft };
          const original = originalOf(path);
          if (sees(target, source, original)) {
            file = await keepFile(source, named, { ...options, for: target });
          } else {
            const as = `results/${run.id.slice(0, 8)}/${original}`;
            file = mediaOf(named, await source.copyTo(target, path, { ...options, as }));
          }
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

  async workspaceOf(tenant: string, { agent_id, user_id }: CallContext): Promise<Workspace> {
    const snapshot = await this.config.snapshot(tenant);
    return workspaceOf(this.settings.workspaceRoot, snapshot, agent_id, user_id);
  }
}

function sees(target: Workspace, source: Workspace, path: string): boolean {
  if (source.root === target.root) return true;
  const sameTeam = source.teamRoot !== undefined && source.teamRoot === target.teamRoot;
  return sameTeam && path.startsWith(`${TEAM_FOLDER}/`);
}
