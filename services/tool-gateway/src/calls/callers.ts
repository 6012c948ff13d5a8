import { requireKnownAgent } from '#config';
import type { CallContext, Caller } from '#contracts';
import { type Access, contextFor, MASTER, requireAgent } from './access.ts';
import { callerOfRun, namesRun } from './runs/run-caller.ts';
import type { RunIdentities } from './runs/run-identities.ts';

/** Turns the context that a request claims into the caller that policy judges. */
export class Callers {
  constructor(private readonly runs: RunIdentities) {}

  resolve(claimed: CallContext, access: Access): Caller | Promise<Caller> {
    const context = contextFor(access.principal, claimed);
    requireAgent(access.principal, context.agent_id);
    requireKnownAgent(access.snapshot, context.agent_id);
    const { id } = access.principal;
    const key_id = id === MASTER.id ? undefined : id;
    const caller = { tenant: access.tenant, context, key_id };
    if (!namesRun(context)) return caller;
    return this.runs.of(access.tenant, context).then((run) => callerOfRun(caller, run));
  }
}
