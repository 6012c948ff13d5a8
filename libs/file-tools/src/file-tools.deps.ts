import type { Scrubber } from '#scrubber';
import type { ToolContext } from '#tool-kit';
import type { FolderEntry, OpenFile, Workspace } from '#workspace';

import type { FileLocks } from './file-locks.ts';

export type SpaceFile = Pick<OpenFile, 'size' | 'version' | 'read' | 'chunks' | 'close'>;

type SpaceMethod = 'relative' | 'resolve' | 'lockKey' | 'stat' | 'list' | 'write' | 'appendInPlace';

/** All that the file tools ask of a workspace. */
export interface FileSpace extends Pick<Workspace, SpaceMethod> {
  open(path: string): Promise<SpaceFile | undefined>;
}

/** Who asks for a file, and where. */
export interface FileContext extends Pick<ToolContext, 'caller' | 'snapshot' | 'signal'> {
  workspace: FileSpace;
}

/** Files that are kept elsewhere than on the disk. Paths are relative and normalised. */
export interface VirtualFiles {
  claims(path: string, context: FileContext): boolean;
  read(path: string, context: FileContext): Promise<string | undefined>;
  /** Changes of one file take turns, on every replica. */
  update(
    path: string,
    context: FileContext,
    change: (text: string | undefined) => string,
  ): Promise<void>;
  list(folder: string, context: FileContext): Promise<FolderEntry[]>;
}

export interface FileToolDeps {
  locks: FileLocks;
  /** The scrubber that this tenant's results go through. */
  scrubberOf(tenant: string): Scrubber | Promise<Scrubber>;
  virtualFiles?: VirtualFiles;
  /** Another way to this caller's files than the shared volume. */
  spaceOf?(context: ToolContext): FileSpace | undefined;
}
