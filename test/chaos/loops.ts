import { setTimeout as sleep } from 'node:timers/promises';
import { persist } from './caller.ts';
import { appendTo, type Scene } from './scenarios.ts';
import { CUSTOMERS } from './tenants.ts';

const LEASE_MS = 4_000;
const CLAIM = { wait_ms: 2_000, lease_ms: LEASE_MS };
const RETRY_MS = 300;
const DESERTION_CHANCE = 0.03;

/** The tenants' agent loops and a chat sender. Now and then a worker walks away from its run. */
export class Loops {
  /** `<run id> <attempt>` for each claim that was answered. */
  readonly leases: string[] = [];
  /** The result that each run's `finish` was acknowledged for. */
  readonly finished = new Map<string, string>();
  /** The text of each delivery, by its id. */
  readonly delivered = new Map<string, string>();
  private readonly working: Promise<unknown>[] = [];
  private stopping = false;

  constructor(private readonly scene: Scene) {}

  start(fail: (error: unknown) => void) {
    const serve = async (
      tenant: string,
      kind: 'runs' | 'deliveries',
      take: (offer: any) => Promise<unknown>,
    ) => {
      while (!this.stopping) {
        const { run, delivery, error } = await this.ask(tenant, `${kind}.claim`, CLAIM);
        if (error) await sleep(RETRY_MS);
        if (run ?? delivery) this.working.push(take(run ?? delivery).catch(fail));
      }
    };
    this.working.push(
      ...['acme', ...CUSTOMERS].map((tenant) =>
        serve(tenant, 'runs', (run) => this.work(tenant, run)),
      ),
      serve('acme', 'deliveries', (delivery) => this.deliver(delivery)),
    );
  }

  async stop() {
    this.stopping = true;
    while (this.working.length > 0) await Promise.all(this.working.splice(0));
  }

  private ask(tenant: string, subject: string, body: object) {
    return this.scene.cluster.ask(tenant, subject, body);
  }

  private async work(tenant: string, { run_id, lease, attempt, kind, context }) {
    const { caller, random } = this.scene;
    this.leases.push(`${run_id} ${attempt}`);
    if (random.chance(DESERTION_CHANCE)) return;
    const renewal = setInterval(
      () => void this.ask(tenant, 'runs.renew', { run_id, lease }),
      LEASE_MS / 3,
    );
    try {
      if (kind !== 'result')
        await caller.call('in a run', 'write_file', appendTo('run'), { tenant, context });
      const result = `attempt ${attempt}`;
      const finish = () => this.ask(tenant, 'runs.finish', { run_id, lease, result });
      const { state } = await persist(`run ${run_id}`, finish);
      if (state === 'completed') this.finished.set(run_id, result);
    } finally {
      clearInterval(renewal);
    }
  }

  private async deliver({ delivery_id, lease, text }) {
    this.delivered.set(delivery_id, text);
    const acknowledge = () => this.ask('acme', 'deliveries.ack', { delivery_id, lease });
    await persist(`delivery ${delivery_id}`, acknowledge);
  }
}
