import type { Bus } from '#bus';
import { Repeater } from '#concurrency';
import { isFault, Supervisor } from '#contracts';
import type { OpenCalls } from '#journal';
import type { CallOutcomes } from '../call-outcomes.ts';
import type { RunIdentities } from './run-identities.ts';

const CHECK_MS = 2_000;

/** Cancels the calls, running or held on any replica, of runs that have ended. */
export class RunReaper {
  private readonly repeater = new Repeater('Ending the calls of ended runs', CHECK_MS, () =>
    this.check(),
  );
  private stopListening?: () => void;

  constructor(
    private readonly bus: Bus,
    private readonly identities: RunIdentities,
    private readonly openCalls: OpenCalls,
    private readonly outcomes: CallOutcomes,
  ) {}

  start(): void {
    this.stopListening = this.bus.listen(Supervisor.noteChange, ({ tenant, run_id }) => {
      if (!run_id) return;
      this.identities.forget(tenant, run_id);
      this.repeater.wake();
    });
    this.repeater.start();
  }

  async stop(): Promise<void> {
    this.stopListening?.();
    await this.repeater.stop();
  }

  private async check(): Promise<void> {
    const checks = (await this.openCalls.runs()).map(async ({ tenant, run_id }) => {
      if (await this.isOver(tenant, run_id)) {
        await this.outcomes.cancelAll({ tenant, runIds: [run_id] }, 'the end of its run');
      }
    });
    await Promise.all(checks);
  }

  private async isOver(tenant: string, run_id: string): Promise<boolean> {
    try {
      return (await this.identities.of(tenant, { run_id })).refusal !== undefined;
    } catch (error) {
      if (isFault(error, 'not_found')) return true;
      throw error;
    }
  }
}
