import type { Result } from '#contracts';
import type { Cipher } from './cipher.ts';
import type { Transaction } from './database/database.ts';

export interface DomainEvent {
  /** Past tense, in snake_case. It ends the event's subject. */
  type: string;
  /** Metadata. It is published, and never erased. */
  data: object;
  /** People's text. It is stored encrypted, never published, and missing once erased. */
  payload?: object;
}

/** The rules of one kind of stream. No I/O and no clock: time comes in with the command. */
export interface Decider<State, Command, Event extends DomainEvent> {
  streamType: string;
  initial: State;
  decide(command: Command, state: State): Result<Event[]>;
  evolve(state: State, event: Event): State;
  /** Types of event that alone give the whole state, so that loading may start at the last one. */
  checkpoints?: Event['type'][];
  /** Whose data the payloads are, for erasure, where a command names nobody. */
  userOf?(state: State): string | undefined;
}

export interface Stream {
  tenant: string;
  id: string;
  /** Whose data the payloads appended now are, for erasure. */
  userId?: string;
}

export type Recorded<Event> = Event & { version: number; at: Date };

/** Tables that follow from the state of streams, and so can be rebuilt from events. */
export interface Projection<State = unknown> {
  decider: Omit<Decider<State, never, never>, 'decide' | 'checkpoints'>;
  tables: string[];
  /** Writes or removes the stream's rows. People's text goes in sealed, or not at all. */
  save(tx: Transaction, stream: Stream, state: State, cipher: Cipher): Promise<void>;
}
