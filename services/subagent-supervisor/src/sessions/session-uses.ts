import type { RunQueue } from '../runs/run-queue.ts';
import type { Parentage } from '../subagents/parentage.ts';
import type { SessionReader } from './session-reader.ts';

export interface SessionUses {
  sessions: SessionReader;
  runs: RunQueue;
  parentage: Parentage;
}
