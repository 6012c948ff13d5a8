import type { ServiceDefinition } from '#service';
import { ToolHost } from '#tool-kit';
import { Changes } from './coordination/changes.ts';
import { Outages } from './coordination/outages.ts';
import { Pruner } from './coordination/pruner.ts';
import { QueueMetrics } from './coordination/queue-metrics.ts';
import { Sweeper } from './coordination/sweeper.ts';
import { Scheduler } from './schedules/scheduler.ts';
import { SupervisorModule } from './supervisor.module.ts';
import { supervisorSchema } from './supervisor.schema.ts';

export const supervisorService: ServiceDefinition = {
  name: 'subagent-supervisor',
  module: SupervisorModule,
  schemas: [supervisorSchema],
  workers: [Changes, Outages, Sweeper, Pruner, Scheduler, QueueMetrics, ToolHost],
};
