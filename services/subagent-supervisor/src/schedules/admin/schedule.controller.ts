import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  type ListSchedulesRequest,
  type ScheduleDetail,
  type ScheduleRecord,
  type ScheduleRecords,
  type ScheduleReference,
  Schedules,
  type SteerScheduleRequest,
} from '#contracts';
import { ScheduleAdmin } from './schedule-admin.ts';

@Controller()
export class ScheduleController {
  constructor(private readonly admin: ScheduleAdmin) {}

  @Handles(Schedules.list)
  list(request: ListSchedulesRequest): Promise<ScheduleRecords> {
    return this.admin.list(request);
  }

  @Handles(Schedules.get)
  get(reference: ScheduleReference): Promise<ScheduleDetail> {
    return this.admin.get(reference);
  }

  @Handles(Schedules.steer)
  steer(request: SteerScheduleRequest): Promise<ScheduleRecord> {
    return this.admin.steer(request);
  }
}
