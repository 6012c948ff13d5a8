import { agentOf } from '#config';
import { type CallContext, type Caller, Fault } from '#contracts';
import { type Access, requireAgent } from './access.ts';

/** Fills in what is known of a caller that works for a run. It throws to refuse the call. */
export type RunLookup = (caller: Caller, access: Access) => Caller | Promise<Caller>;

/** Turns the context that a request claims into the caller that policy judges. */
export class Callers {
  private lookUpRun: RunLookup = (caller) => caller;

  useRunLookup(lookup: RunLookup): void {
    this.lookUpRun = lookup;
  }

  resolve(context: CallContext, access: Access): Caller | Promise<Caller> {
    requireAgent(access.principal, context.agent_id);
    if (!agentOf(access.snapshot, context.agent_id)) {
      throw new Fault(
        'unknown_agent',
        `The tenant ${access.tenant} has no agent "${context.agent_id}".`,
      );
    }
    const { id, kind } = access.principal;
    const key_id = kind === 'master' ? undefined : id;
    return this.lookUpRun({ tenant: access.tenant, context, key_id }, access);
  }
}
