import { UTF_8 } from '#charset';
import { Fault } from '#contracts';
import { applyHunks, type FilePatch, textOf } from '#patch';
import { REDACTED, type Scrubber } from '#scrubber';

import { REWRITE_BYTES_MAX } from '../file-access.ts';
import { requireSecretsKeptIn, SECRET_HINT } from '../secrets.ts';
import { changeBytes } from '../text/edit-file.ts';
import { charsetOfFile, notText } from '../text/text-file.ts';

/** All the files of a patch are held in memory, as they were and as they will be. */
const PATCHED_BYTES_MAX = 64 * 1024 * 1024;

export interface Contents {
  bytes: Buffer;
  /** Absent for a new file and a virtual one. */
  mode?: number;
}

/** Either side is absent where there is no file. */
export interface FileChange {
  path: string;
  before?: Contents & { version?: string };
  after?: Contents;
}

export interface Planning {
  read(path: string): Promise<FileChange['before']>;
  missed(path: string): Promise<Fault>;
  scrubber: Scrubber;
  signal: AbortSignal;
}

/** Works out what a patch makes of each file, and writes nothing. */
export class PatchPlan {
  readonly notes: string[] = [];
  private readonly files = new Map<string, FileChange>();
  private heldBytes = 0;

  private constructor(private readonly planning: Planning) {}

  /** The paths must be resolved, so that one file has one name. */
  static async of(patches: FilePatch[], planning: Planning): Promise<PatchPlan> {
    const plan = new PatchPlan(planning);
    for (const patch of patches) await plan.add(patch);
    return plan;
  }

  get changes(): FileChange[] {
    return [...this.files.values()].filter(({ before, after }) => before !== after);
  }

  private async add(patch: FilePatch): Promise<void> {
    const { action, path, source = path, hunks } = patch;
    const [from, to] = [await this.file(source), await this.file(path)];
    // `diff -N` shows a new file as one that was empty.
    const isNew =
      action === 'add' ||
      (action === 'update' && !from.after && hunks[0]?.start === 0 && !textOf(patch, '-'));
    if (to.after && (isNew || to !== from)) {
      throw new Fault(
        'tool_failed',
        `${path} already exists. Update it, or delete it earlier in the patch.`,
      );
    }
    // Git compares a copy with what its source was before any of the patch.
    const old = isNew ? { bytes: Buffer.of() } : action === 'copy' ? from.before : from.after;
    if (!old) throw await this.planning.missed(source);
    const bytes = hunks.length > 0 ? await this.patched(old.bytes, patch) : old.bytes;
    if (action === 'delete' && !patch.isUnseen && hasText(bytes)) {
      throw new Fault('tool_failed', `${path} has more in it than the patch deletes.`);
    }
    if (action === 'delete' || action === 'move') from.after = undefined;
    if (action !== 'delete') to.after = { bytes, mode: modeFor(old, patch.isExecutable) };
  }

  private async file(path: string): Promise<FileChange> {
    const known = this.files.get(path);
    if (known) return known;
    const before = await this.planning.read(path);
    this.heldBytes += before?.bytes.length ?? 0;
    if (this.heldBytes > PATCHED_BYTES_MAX) {
      throw new Fault(
        'too_large',
        `The patch's files hold over ${PATCHED_BYTES_MAX} bytes. Split it.`,
      );
    }
    const file = { path, before, after: before };
    this.files.set(path, file);
    return file;
  }

  private async patched(bytes: Buffer, patch: FilePatch): Promise<Buffer> {
    const { path } = patch;
    const charset = await charsetOfFile(bytes);
    if (!charset) throw notText(path);
    const [file, newText] = [{ path, bytes, charset }, textOf(patch, '+')];
    const { signal, scrubber } = this.planning;
    const result = await changeBytes(file, newText, (plain, encode) =>
      applyHunks(plain, patch, encode, signal),
    ).catch((error: unknown) => {
      if (!(error instanceof Fault) || !textOf(patch, '-').includes(REDACTED)) throw error;
      throw new Fault(error.code, error.message + SECRET_HINT);
    });
    if (result.bytes.length > REWRITE_BYTES_MAX) {
      throw new Fault('too_large', `${path} would pass the limit of ${REWRITE_BYTES_MAX} bytes.`);
    }
    if (newText.includes(REDACTED)) await requireSecretsKeptIn(file, result.bytes, scrubber);
    this.notes.push(
      ...result.notes,
      ...(charset === UTF_8 ? [] : [`${path} is saved as ${charset}.`]),
    );
    return result.bytes;
  }
}

/** A byte order mark alone is none. */
const hasText = (bytes: Buffer): boolean =>
  !/^(efbbbf|fffe|feff)?$/.test(bytes.toString('hex', 0, 4));

function modeFor({ mode }: Contents, isExecutable: boolean | undefined): number | undefined {
  if (isExecutable === undefined) return mode;
  if (!isExecutable) return mode && mode & ~0o111;
  const base = mode ?? 0o644;
  // Whoever may read it may run it.
  return base | ((base & 0o444) >> 2);
}
