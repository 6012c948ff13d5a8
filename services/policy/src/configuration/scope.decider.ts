import { ok, refuse, type ConfigChange, type ConfigRevised, type JsonObject } from '#contracts';
import type { Decider } from '#event-store';
import type { Ceilings } from '../ceilings/ceilings.ts';

export interface ScopeState {
  /** With secrets masked. Missing before the scope is created and after it is removed. */
  document?: JsonObject;
  revision: number;
  /** Switched off by the master, who alone may switch it on again. */
  suspended: boolean;
}

export type Authorship = Omit<ConfigRevised, 'suspended'>;

export interface Changes {
  changes: ConfigChange[];
  changes_omitted: number;
}

export type ScopeCommand = { by: Authorship; changes: Changes } & (
  | { type: 'change'; document: JsonObject; suspended: boolean; ceilings?: Ceilings }
  | { type: 'remove' | 'change_access' }
);

export type ScopeEvent =
  | {
      type: 'changed';
      data: Authorship & { suspended: boolean };
      payload: Changes & { document: JsonObject; ceilings?: Ceilings };
    }
  | { type: 'removed' | 'access_changed'; data: Authorship; payload?: Changes };

export const scopeDecider: Decider<ScopeState, ScopeCommand, ScopeEvent> = {
  streamType: 'config',
  initial: { revision: 0, suspended: false },
  checkpoints: ['changed', 'removed'],

  decide(command, state) {
    const { by, changes } = command;
    if (command.type === 'change') {
      const { document, suspended, ceilings } = command;
      return ok([
        {
          type: 'changed',
          data: { ...by, suspended },
          payload: { ...changes, document, ceilings },
        },
      ]);
    }
    if (!state.document) return refuse('not_found', 'There is no such tenant.');
    const type = command.type === 'remove' ? 'removed' : 'access_changed';
    return ok([{ type, data: by, payload: changes }]);
  },

  evolve(state, event) {
    const { revision } = event.data;
    if (event.type === 'changed') {
      return { document: event.payload.document, revision, suspended: event.data.suspended };
    }
    return event.type === 'removed' ? { revision, suspended: false } : { ...state, revision };
  },
};
