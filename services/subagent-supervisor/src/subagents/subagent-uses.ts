import type { LoopPresence } from '../runs/loop-presence.ts';
import type { Delegator } from './delegator.ts';
import type { RunWaiter } from './run-waiter.ts';
import type { Spawner } from './spawner.ts';

export interface SubagentUses {
  spawner: Spawner;
  delegator: Delegator;
  waiter: RunWaiter;
  presence: LoopPresence;
}
