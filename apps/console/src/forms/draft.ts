import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useState } from 'react';
import { ApiError, type JsonObject, request } from '../api/client.ts';
import { useTenant } from '../api/hooks.ts';
import { useUnsaved } from '../ui/unsaved.tsx';
import { overlay, same } from './overlay.ts';

export interface Stored {
  value: JsonObject;
  /** Missing for something that does not exist. */
  version?: string;
}

/** What was saved by someone else since a draft began. */
export interface Conflict {
  /** Undefined if they removed it. */
  theirs?: JsonObject;
  clashes: string[];
  /** Moves the draft onto their version. It saves nothing. */
  resolve: () => void;
}

export type Condition = { 'if-match'?: string; 'if-none-match'?: string };

export interface Draft {
  value: JsonObject;
  /** What editing began from. */
  base: JsonObject;
  /** The header with which a write reaches `base` and nothing newer. */
  condition: Condition;
  isChanged: boolean;
  conflict?: Conflict;
  /** For typing that is not in `value` yet, such as a list's next entry. */
  begin: () => void;
  edit: (value: JsonObject) => void;
  discard: () => void;
}

/**
 * Follows what is stored until the first edit, and from then on keeps the version that it began
 * from. One that `isBlind` cannot show what others change, so it keeps the first version it gets.
 */
export function useDraft(stored: Stored, { isBlind = false } = {}): Draft {
  const fresh = { base: stored, value: stored.value };
  const [held, hold] = useState(isBlind ? fresh : undefined);
  const { base, value } = held ?? fresh;
  const isChanged = !same(base.value, value);
  useUnsaved(isChanged);

  function conflictOf(): Conflict {
    const theirs = stored.version ? stored.value : undefined;
    const laid = theirs
      ? overlay({ base: base.value, mine: value, theirs })
      : { value, clashes: [] };
    return {
      theirs,
      clashes: laid.clashes,
      resolve: () => hold({ base: stored, value: laid.value }),
    };
  }
  return {
    value,
    base: base.value,
    condition: base.version ? { 'if-match': base.version } : { 'if-none-match': '*' },
    isChanged,
    conflict: base.version === stored.version ? undefined : conflictOf(),
    begin: () => hold((current) => current ?? fresh),
    edit: (next) => hold({ base, value: next }),
    discard: () => hold(isBlind ? fresh : undefined),
  };
}

/** Reads what a form edits, never from an earlier visit. It is null while there is none. */
export function useStored(route: string, parameters: object): UseQueryResult<Stored | null> {
  const tenant = useTenant();
  return useQuery({
    queryKey: [tenant, 'stored', route, parameters],
    queryFn: () =>
      request<Stored>(tenant, `GET ${route}`, parameters).catch((error: unknown) => {
        if (error instanceof ApiError && error.code === 'not_found') return null;
        throw error;
      }),
    gcTime: 0,
  });
}
