import { setImmediate } from 'node:timers/promises';
import { VERSION } from '#contracts';
import { ATTRIBUTE, gauge } from '#telemetry';
import { spaceOn } from './diagnosis/volume.check.ts';
import type { Infrastructure } from './infrastructure.ts';

/** Reports on what a service stands on. Returns a function that withdraws the gauges. */
export function observeHealth(infrastructure: Infrastructure): () => void {
  const { definition, config, database } = infrastructure;
  const labels = { [ATTRIBUTE.service]: definition.name };
  const withdrawals = [
    gauge('toolplane.service.info', 'A running service, and its release', (observe) =>
      observe(1, { ...labels, version: VERSION }),
    ),
    gauge('toolplane.dependency.up', 'Whether a service reaches a dependency', async (observe) => {
      for (const [dependency, isUp] of await infrastructure.dependencies()) {
        observe(Number(isUp), { ...labels, dependency });
      }
    }),
    gauge('toolplane.config.age.seconds', 'Since the policy service last answered', (observe) => {
      if (Number.isFinite(config.ageMs)) observe(config.ageMs / 1000, labels);
    }),
    gauge(
      'toolplane.database.waiting',
      'Statements that wait for a connection',
      async (observe) => {
        // The other gauges' statements are in the queue until the pool's next turn.
        await setImmediate();
        if (database) observe(database.waitingCount, labels);
      },
    ),
    ...(definition.name === 'tool-gateway' ? observeStorage(infrastructure) : []),
  ];
  return () => withdrawals.forEach((withdraw) => withdraw());
}

/** What all services share is measured by one of them. */
function observeStorage({ settings, database }: Infrastructure): (() => void)[] {
  return [
    gauge('toolplane.workspace.bytes', 'Space on the workspace volume', async (observe) => {
      const { freeBytes, sizeBytes } = await spaceOn(settings.workspaceRoot);
      observe(freeBytes, { state: 'free' });
      observe(sizeBytes, { state: 'total' });
    }),
    gauge('toolplane.database.bytes', 'The size of the database on disk', async (observe) => {
      const sql = 'SELECT pg_database_size(current_database()) AS bytes';
      for (const { bytes } of (await database?.query<{ bytes: number }>(sql)) ?? []) observe(bytes);
    }),
  ];
}
