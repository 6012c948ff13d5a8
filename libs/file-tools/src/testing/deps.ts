import { mayPatch, pathFilterOf } from '#policy-engine';
import type { Scrubber } from '#scrubber';

import { CommandWriters } from '../command-writers.ts';
import { FileLocks } from '../file-locks.ts';
import type { FileToolDeps } from '../file-tools-deps.ts';
import { MatchingThreads } from '../search/matching-threads.ts';

/** For one process, in which no command runs. */
export const depsWith = (scrubber: Scrubber): FileToolDeps => ({
  locks: new FileLocks((_key, work) => work()),
  writers: new CommandWriters(() => Promise.reject(new Error('No command runs here.'))),
  threads: new MatchingThreads(),
  pathFilterOf,
  mayPatch,
  wasShownRedaction: () => Promise.resolve(false),
  scrubberOf: () => scrubber,
});
