import { Repeater } from '#concurrency';
import { agentOf } from '#config';
import type { ConfigCache } from '#config-cache';
import { type Failure, isFault } from '#contracts';
import type { Invocation } from '#tool-kit';
import type { CallOwner } from './call-owner.ts';

/** A call that was judged just before a change may start just after it, so a notice is not enough. */
const CHECK_MS = 500;

const SWITCHED_OFF: Failure = {
  code: 'cancelled',
  message: 'The call was cancelled, because its agent or tenant was switched off or removed.',
};

/** Ends this replica's running calls whose agent is no longer enabled. */
export class OffSwitch extends Repeater {
  constructor(
    private readonly owner: CallOwner,
    private readonly config: ConfigCache,
  ) {
    super('Ending the calls of disabled agents', CHECK_MS, () => this.check());
  }

  private async check(): Promise<void> {
    if (!this.config.isConfirmed) return;
    for (const live of Array.from(this.owner.calls)) {
      if (await this.isOff(live.call.invocation)) live.abort(SWITCHED_OFF);
    }
  }

  private async isOff({ caller: { tenant, context } }: Invocation): Promise<boolean> {
    try {
      const snapshot = await this.config.snapshot(tenant);
      return !snapshot.config.enabled || !agentOf(snapshot, context.agent_id)?.enabled;
    } catch (error) {
      if (isFault(error, 'not_found')) return true;
      throw error;
    }
  }
}
