import type { ConfigCache } from '#config-cache';
import { type CallContext, isFault, type Media } from '#contracts';
import type { ServiceSettings } from '#service';
import { workspaceOf } from '#tool-kit';
import { TEAM_FOLDER, type Workspace } from '#workspace';
import { cut } from '../coordination/text.ts';
import { RUN_FILES_MAX } from '../runs/run.decider.ts';
import type { Run } from '../runs/run.types.ts';
import { describeFile, requireSizeWithin } from './media.ts';

const COPIED_BYTES_MAX = 256 * 1024 * 1024;
const PROBLEM_CHARACTERS_MAX = 300;

export interface Carried {
  media: Media[];
  /** To add to the text: says which files were left behind, and why. */
  note: string;
}

/** Brings a run's files to another workspace, into a folder where they overwrite nothing. */
export class FileCarrier {
  constructor(
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
  ) {}

  async carry(run: Run, files: (Media | string)[], to: CallContext): Promise<Carried> {
    if (!run.brief || files.length === 0) return { media: [], note: '' };
    const source = await this.workspaceOf(run.tenant, run.brief.context);
    const target = await this.workspaceOf(run.tenant, to);
    const carried = new Map<string, Media>();
    const problems = files.length > 2 * RUN_FILES_MAX ? ['too many files were named.'] : [];
    let bytesLeft = COPIED_BYTES_MAX;
    for (const named of files.slice(0, 2 * RUN_FILES_MAX)) {
      try {
        const file = await describe(source, named);
        if (carried.has(file.path)) continue;
        if (isShared(file, source, target)) {
          carried.set(file.path, file);
          continue;
        }
        requireSizeWithin(file, bytesLeft);
        bytesLeft -= file.size;
        const as = `results/${run.id.slice(0, 8)}/${file.path}`;
        carried.set(file.path, { ...file, ...(await source.copyTo(target, file.path, { as })) });
      } catch (error) {
        if (!isFault(error, 'tool_failed', 'too_large')) throw error;
        problems.push(cut(error.message, PROBLEM_CHARACTERS_MAX));
      }
    }
    const note = problems.map((problem) => `\n[A file was left behind: ${problem}]`).join('');
    return { media: [...carried.values()], note };
  }

  async workspaceOf(tenant: string, { agent_id, user_id }: CallContext): Promise<Workspace> {
    const snapshot = await this.config.snapshot(tenant);
    return workspaceOf(this.settings.workspaceRoot, snapshot, agent_id, user_id);
  }
}

async function describe(workspace: Workspace, named: Media | string): Promise<Media> {
  if (typeof named === 'string') return describeFile(workspace, named);
  return { ...(await describeFile(workspace, named.path)), mime_type: named.mime_type };
}

function isShared({ path }: Media, source: Workspace, target: Workspace): boolean {
  if (source.root === target.root) return true;
  const sameTeam = source.teamRoot !== undefined && source.teamRoot === target.teamRoot;
  return sameTeam && path.startsWith(`${TEAM_FOLDER}/`);
}
