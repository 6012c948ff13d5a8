import type { CallContext, JsonObject } from '#contracts';
import type { FilePatch } from '#patch';
import type { Scrubber } from '#scrubber';
import type { ToolContext } from '#tool-kit';
import type { FolderEntry, OpenFile, Workspace } from '#workspace';

import type { CommandWriters } from './command-writers.ts';
import type { FileLocks } from './file-locks.ts';
import type { MatchingThreads } from './search/matching-threads.ts';

export type SpaceFile = Pick<OpenFile, 'size' | 'version' | 'read' | 'chunks' | 'close'>;

type SpaceMethod =
  | 'relative'
  | 'resolve'
  | 'lockKey'
  | 'stat'
  | 'list'
  | 'hasEntries'
  | 'eachName'
  | 'commandsNear'
  | 'write'
  | 'remove'
  | 'appendInPlace';

/** All that the file tools ask of a workspace. */
export interface FileSpace extends Pick<Workspace, SpaceMethod> {
  open(path: string): Promise<SpaceFile | undefined>;
}

/** Who asks for a file, and where. */
export interface FileContext extends Pick<ToolContext, 'caller' | 'snapshot' | 'signal'> {
  workspace: FileSpace;
}

/** What decides where a path leads. */
export interface Place extends Pick<FileContext, 'snapshot' | 'workspace'> {
  caller: { context: Pick<CallContext, 'agent_id' | 'user_id'> };
}

/** Files that are kept elsewhere than on the disk. Paths are relative and normalised. */
export interface VirtualFiles {
  /** Whether a virtual file may have this path. What is on the disk comes first. */
  claims(path: string, place: Place): boolean;
  read(path: string, place: Place): Promise<string | undefined>;
  /** Changes of one file take turns, on every replica. */
  update(
    path: string,
    place: Place,
    change: (text: string | undefined) => string | Promise<string>,
  ): Promise<void>;
  list(folder: string, place: Place): Promise<FolderEntry[]>;
}

export type PathFilter = (path: string, kind: 'file' | 'folder') => boolean;

export interface FileToolDeps {
  locks: FileLocks;
  writers: CommandWriters;
  threads: MatchingThreads;
  /** Policy's word on the paths that a search comes upon, which were not known when it was judged. */
  pathFilterOf(tool: string, args: JsonObject, call: ToolContext): PathFilter;
  /** The same for the file that a link in a patch leads to. */
  mayPatch(file: FilePatch, args: JsonObject, call: ToolContext): boolean;
  /** Whether a secret was taken out of anything that this caller's session was shown. */
  wasShownRedaction(call: Pick<FileContext, 'caller' | 'snapshot'>): Promise<boolean>;
  /** The scrubber that this tenant's results go through. */
  scrubberOf(tenant: string): Scrubber | Promise<Scrubber>;
  virtualFiles?: VirtualFiles;
  /** Another way to this caller's files than the shared volume. */
  spaceOf?(context: ToolContext): FileSpace | undefined;
}
