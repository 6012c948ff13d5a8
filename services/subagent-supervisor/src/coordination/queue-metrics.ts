import type { Clock } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import type { Database } from '#event-store';
import { ATTRIBUTE, gauge } from '#telemetry';

const QUEUES = ['runs', 'deliveries'];

interface Backlog {
  tenant: string;
  depth: number;
  ageSeconds: number;
}

/** Measures the runs and deliveries that are ready and that nobody has claimed. */
export class QueueMetrics {
  private withdrawals: (() => void)[] = [];

  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly clock: Clock,
  ) {}

  start(): void {
    this.withdrawals = [
      this.observe('toolplane.queue.depth', 'What waits to be claimed', 'depth'),
      this.observe('toolplane.queue.lag.seconds', 'How long the oldest has waited', 'ageSeconds'),
    ];
  }

  stop(): void {
    for (const withdraw of this.withdrawals) withdraw();
  }

  private observe(name: string, description: string, field: 'depth' | 'ageSeconds'): () => void {
    return gauge(name, description, async (observe) => {
      for (const queue of QUEUES) {
        for (const backlog of await this.backlogs(queue)) {
          observe(backlog[field], { queue, [ATTRIBUTE.tenant]: backlog.tenant });
        }
      }
    });
  }

  private async backlogs(queue: string): Promise<Backlog[]> {
    return this.database.query<Backlog>(
      `SELECT known.tenant, count(id) AS depth,
         coalesce($2 - min(ready_at_ms), 0)::float8 / 1000 AS "ageSeconds"
       FROM unnest($1::text[]) AS known(tenant) LEFT JOIN supervisor.${queue} AS item
         ON item.tenant = known.tenant AND is_open AND state = 'queued' AND ready_at_ms <= $2
       GROUP BY 1`,
      [await this.config.tenants(), this.clock.now().getTime()],
    );
  }
}
