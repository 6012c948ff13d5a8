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
import { ScheduleOffice } from './schedule-office.ts';

@Controller()
export class ScheduleController {
  constructor(private readonly office: ScheduleOffice) {}

  @Handles(Schedules.list)
  list(request: ListSchedulesRequest): Promise<ScheduleRecords> {
    return this.office.list(request);
  }

  @Handles(Schedules.get)
  get(reference: ScheduleReference): Promise<ScheduleDetail> {
    return this.office.get(reference);
  }

  @Handles(Schedules.steer)
  steer(request: SteerScheduleRequest): Promise<ScheduleRecord> {
    return this.office.steer(request);
  }
}
