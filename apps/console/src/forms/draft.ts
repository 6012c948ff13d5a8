import { useState } from 'react';
import type { JsonObject } from '../api/client.ts';

export interface Stored {
  value: JsonObject;
  /** Missing for something that does not exist yet. */
  version?: string;
}

interface Draft extends Stored {
  isChanged: boolean;
  edit: (value: JsonObject) => void;
  discard: () => void;
}

/** Keeps the version that editing began from, so that a save never overwrites someone else's. */
export function useDraft(stored: Stored): Draft {
  const [draft, setDraft] = useState<Stored>();
  const { value, version } = draft ?? stored;
  return {
    value,
    version,
    isChanged: draft !== undefined,
    edit: (next) => setDraft({ value: next, version }),
    discard: () => setDraft(undefined),
  };
}
