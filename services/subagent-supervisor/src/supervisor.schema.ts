import type { Schema } from '#event-store';
import { DeliveryRow } from './deliveries/delivery.entity.ts';
import { createDeliveries } from './deliveries/delivery.migration.ts';
import { deliveryProjection } from './deliveries/delivery.projection.ts';
import { noteCopies } from './files/copies.migration.ts';
import { LoopRow, RunRow, WaitRow } from './runs/run.entity.ts';
import { createRuns } from './runs/run.migration.ts';
import { runProjection } from './runs/run.projection.ts';
import { ScheduleRow } from './schedules/schedule.entity.ts';
import { createSchedules } from './schedules/schedule.migration.ts';
import { scheduleProjection } from './schedules/schedule.projection.ts';
import { MessageRow, SessionRow } from './sessions/session.entity.ts';
import { createSessions } from './sessions/session.migration.ts';

export const supervisorSchema: Schema = {
  name: 'supervisor',
  migrations: [createRuns, createDeliveries, createSessions, createSchedules, noteCopies],
  entities: [RunRow, LoopRow, WaitRow, DeliveryRow, ScheduleRow, SessionRow, MessageRow],
  events: {
    streamTypes: ['run', 'delivery', 'schedule'],
    projections: [runProjection, deliveryProjection, scheduleProjection],
  },
};
