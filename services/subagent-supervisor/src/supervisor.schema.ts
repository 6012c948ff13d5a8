import type { Schema } from '#event-store';
import { createDeliveries } from './deliveries/delivery.migration.ts';
import { deliveryProjection } from './deliveries/delivery.projection.ts';
import { noteCopies } from './files/copies.migration.ts';
import { createRuns } from './runs/run.migration.ts';
import { runProjection } from './runs/run.projection.ts';
import { createSchedules } from './schedules/schedule.migration.ts';
import { scheduleProjection } from './schedules/schedule.projection.ts';
import { createSessions } from './sessions/session.migration.ts';

export const supervisorSchema: Schema = {
  name: 'supervisor',
  migrations: [createRuns, createDeliveries, createSessions, createSchedules, noteCopies],
  events: {
    streamTypes: ['run', 'delivery', 'schedule'],
    projections: [runProjection, deliveryProjection, scheduleProjection],
  },
};
