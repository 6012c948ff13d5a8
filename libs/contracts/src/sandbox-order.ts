import type { LiveSandbox } from './generated/index.ts';

const LISTED_MAX = 200;

const isBusy = ({ running_calls, processes }: LiveSandbox): boolean =>
  running_calls > 0 || processes.some(({ state }) => state === 'running');

/** Those that a list shows, of one replica or of all: the busy ones, and then the last used. */
export const firstSandboxes = (all: LiveSandbox[]): LiveSandbox[] =>
  all
    .toSorted(
      (one, other) =>
        Number(isBusy(other)) - Number(isBusy(one)) || other.used_at.localeCompare(one.used_at),
    )
    .slice(0, LISTED_MAX);
