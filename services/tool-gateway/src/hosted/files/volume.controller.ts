import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import { ConfigCache } from '#config-cache';
import {
  type ChecklistText,
  type ChecklistWrite,
  type FileCopy,
  type FileCopyRequest,
  type FoundFile,
  isFault,
  type ResolvedPath,
  Volume,
  type WorkspaceOwner,
  type WorkspacePath,
} from '#contracts';
import { ServiceSettings } from '#service';
import { workspaceOf } from '#tool-kit';
import {
  Checklist,
  CHECKLIST_FILE,
  keepCopy,
  originalOf,
  TEAM_FOLDER,
  type Workspace,
} from '#workspace';
import { Undo } from '../undo/undo.ts';

@Controller()
export class VolumeController {
  constructor(
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
    private readonly undo: Undo,
  ) {}

  @Handles(Volume.resolve)
  async resolve({ owner, path }: WorkspacePath): Promise<ResolvedPath> {
    return { path: await (await this.open(owner)).resolve(path) };
  }

  @Handles(Volume.findFile)
  async findFile({ owner, path }: WorkspacePath): Promise<FoundFile> {
    const info = await (await this.open(owner)).stat(path).catch((error: unknown) => {
      if (!isFault(error, 'tool_failed')) throw error;
    });
    return { is_file: info?.kind === 'file' };
  }

  @Handles(Volume.copy)
  async copy(request: FileCopyRequest): Promise<FileCopy> {
    const { path, folder, bytes_max: bytesMax, is_attachment: isAttachment } = request;
    const [source, reader] = [await this.open(request.owner), await this.open(request.reader)];
    const original = originalOf(path);
    if (sees(reader, source, original)) {
      return keepCopy(source, path, { for: reader, isAttachment, bytesMax });
    }
    const as = `${folder}/${original}`;
    const copy = { workspace: reader, path: as, kind: 'copy' };
    const snapshot = await this.config.snapshot(request.reader.tenant);
    return (
      await this.undo.aroundWrite(snapshot, copy, () =>
        source.copyTo(reader, path, { bytesMax, as }),
      )
    ).value;
  }

  @Handles(Volume.readChecklist)
  async readChecklist(owner: WorkspaceOwner): Promise<ChecklistText> {
    const { text, isAsFile } = await new Checklist(await this.open(owner)).read();
    return { text, is_as_file: isAsFile };
  }

  @Handles(Volume.saveChecklist)
  async saveChecklist({ owner, text }: ChecklistWrite): Promise<void> {
    const workspace = await this.open(owner);
    const save = { workspace, path: CHECKLIST_FILE, kind: 'heartbeat' };
    await this.undo.aroundWrite(await this.config.snapshot(owner.tenant), save, () =>
      workspace.write(CHECKLIST_FILE, text),
    );
    await new Checklist(workspace).approve(text);
  }

  private async open({ tenant, agent_id, user_id }: WorkspaceOwner): Promise<Workspace> {
    const snapshot = await this.config.snapshot(tenant);
    return workspaceOf(this.settings.workspaceRoot, snapshot, agent_id, user_id);
  }
}

function sees(reader: Workspace, source: Workspace, path: string): boolean {
  if (source.root === reader.root) return true;
  const sameTeam = source.teamRoot !== undefined && source.teamRoot === reader.teamRoot;
  return sameTeam && path.startsWith(`${TEAM_FOLDER}/`);
}
