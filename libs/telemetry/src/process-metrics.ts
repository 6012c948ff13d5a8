import { gauge } from './metrics.ts';
import { ATTRIBUTE } from './names.ts';

/** A service runs on one thread, so how busy that is says when to add a replica. */
export function observeProcessLoad(serviceName: string): void {
  const labels = { [ATTRIBUTE.service]: serviceName };
  let before = performance.eventLoopUtilization();
  gauge('nodejs.eventloop.utilization', 'The busy share of time since the last look', (observe) => {
    observe(performance.eventLoopUtilization(before).utilization, labels);
    before = performance.eventLoopUtilization();
  });
  gauge('process.memory.usage', 'Resident memory, in bytes', (observe) =>
    observe(process.memoryUsage.rss(), labels),
  );
}
