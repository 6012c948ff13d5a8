import { gauge } from './metrics.ts';

/** A service runs on one thread, so how busy that is says when to add a replica. */
export function observeProcessLoad(): void {
  let before = performance.eventLoopUtilization();
  gauge('nodejs.eventloop.utilization', 'The busy share of time since the last look', (observe) => {
    observe(performance.eventLoopUtilization(before).utilization);
    before = performance.eventLoopUtilization();
  });
  gauge('process.memory.usage', 'Resident memory, in bytes', (observe) =>
    observe(process.memoryUsage.rss()),
  );
}
