import { Fault, isFault, messageOf } from '#contracts';
import { type FilePatch, pathsOf } from '#patch';
import type { Scrubber } from '#scrubber';
import type { ToolContext } from '#tool-kit';
import { missing } from '#workspace';

import { changeFiles, fileContext, requireAccess } from '../file-access.ts';
import type { FileContext, FileToolDeps } from '../file-tools-deps.ts';
import { missedFile } from '../missed-file.ts';
import { virtualFileAt } from '../virtual-files.ts';
import { readFromDisk, writeToDisk } from './disk-changes.ts';
import { type FileChange, PatchPlan } from './patch-plan.ts';

/** Changes all the files of a patch, or puts back those that it had changed. */
export class Patcher {
  private readonly context: FileContext;
  private readonly virtualPaths = new Set<string>();

  constructor(
    private readonly call: ToolContext,
    private readonly deps: FileToolDeps,
    private readonly scrubber: Scrubber,
  ) {
    this.context = fileContext(call, deps);
  }

  /** The same change, with the paths that its own lead to. */
  async resolve(patch: FilePatch): Promise<FilePatch> {
    const path = await this.placeOf(patch.path);
    const source = patch.source && (await this.placeOf(patch.source));
    const resolved = { ...patch, path, source };
    const isRemoving = patch.action === 'delete' || patch.action === 'move';
    if ((isRemoving || source) && pathsOf(resolved).some((one) => this.virtualPaths.has(one))) {
      throw new Fault(
        'tool_failed',
        `Cannot ${patch.action} ${source ?? path}: memory and context files can only be added and updated.`,
      );
    }
    const spelled = this.context.workspace.relative(patch.source ?? patch.path);
    if (isRemoving && spelled !== (source ?? path)) {
      throw new Fault(
        'tool_failed',
        `Cannot ${patch.action} ${spelled}: it goes through a link. Use a command.`,
      );
    }
    return resolved;
  }

  async apply(patches: FilePatch[]): Promise<{ changes: FileChange[]; notes: string[] }> {
    const onDisk = patches.filter(({ path }) => !this.virtualPaths.has(path));
    if (onDisk.length === patches.length) return this.applyOnDisk(onDisk);
    // A lock holds a database connection, so the virtual files are changed before any is taken.
    const whole = await this.plan(patches);
    await this.undoingOnFailure(async (made) => {
      for (const change of whole.changes.filter(({ path }) => this.virtualPaths.has(path))) {
        await this.store(change);
        made.push(change);
      }
      if (onDisk.length > 0) await this.applyOnDisk(onDisk);
    });
    return whole;
  }

  private async placeOf(spelled: string): Promise<string> {
    const virtual = await virtualFileAt(spelled, this.context, this.deps);
    if (virtual) {
      this.virtualPaths.add(virtual.path);
      return virtual.path;
    }
    requireAccess(this.context, 'change');
    return this.context.workspace.resolve(spelled);
  }

  private applyOnDisk(patches: FilePatch[]): Promise<PatchPlan> {
    const { context, deps } = this;
    return changeFiles(
      { paths: patches.flatMap(pathsOf), change: 'replace' },
      context,
      deps,
      async () => {
        const plan = await this.plan(patches);
        await this.undoingOnFailure((made) => writeToDisk(plan.changes, made, context, deps));
        return plan;
      },
    );
  }

  private plan(patches: FilePatch[]): Promise<PatchPlan> {
    const { context, deps, scrubber, virtualPaths } = this;
    return PatchPlan.of(patches, {
      scrubber,
      signal: context.signal,
      missed: async (path) =>
        virtualPaths.has(path) ? missing(path) : missedFile(path, context, deps),
      async read(path) {
        if (!virtualPaths.has(path)) return readFromDisk(path, context);
        // One that was emptied counts as gone.
        const text = await deps.virtualFiles?.read(path, context);
        return text ? { bytes: Buffer.from(text) } : undefined;
      },
    });
  }

  private async store({ path, before, after }: FileChange): Promise<void> {
    await this.deps.virtualFiles?.update(path, this.context, (text = '') => {
      if (text === String(before?.bytes ?? '')) return String(after?.bytes ?? '');
      throw new Fault('tool_failed', `${path} was changed meanwhile. Try again.`);
    });
  }

  private async undoingOnFailure(work: (made: FileChange[]) => Promise<void>): Promise<void> {
    const made: FileChange[] = [];
    try {
      await work(made);
    } catch (error) {
      const left: string[] = [];
      for (const change of made.toReversed())
        await this.undo(change).catch(() => left.push(change.path));
      // A container that did not answer may have done as it was asked.
      if (left.length === 0 && !(this.context !== this.call && isFault(error, 'timeout')))
        throw error;
      const state =
        left.length > 0 ? `These files stay changed: ${left.join(', ')}.` : 'Check its files.';
      throw new Fault('outcome_unknown', `The patch broke off: ${messageOf(error)} ${state}`);
    }
  }

  /** Straight on the volume, which still answers when the call is cancelled or its container gone. */
  private async undo({ path, before, after }: FileChange): Promise<void> {
    const { workspace } = this.call;
    if (this.virtualPaths.has(path)) await this.store({ path, before: after, after: before });
    else if (before) await workspace.write(path, before.bytes, { mode: before.mode });
    else await workspace.remove(path);
  }
}
