import type { RunLedger } from '../runs/run-ledger.ts';
import type { Parentage } from '../subagents/parentage.ts';
import type { SessionReader } from './session-reader.ts';

export interface SessionUses {
  sessions: SessionReader;
  runs: RunLedger;
  parentage: Parentage;
}
