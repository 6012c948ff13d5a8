import { Get, Param, Post, Query } from '@nestjs/common';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import {
  type ScheduleDetail,
  scheduleDetailShape,
  type ScheduleRecord,
  type ScheduleRecords,
  scheduleRecordShape,
  scheduleRecordsShape,
  Schedules,
} from '#contracts';
import { AdminController, Replies } from '../kit/index.ts';
import { scrubbed } from './scrubbed.ts';
import { SchedulesQuery } from './teamwork.dto.ts';

@AdminController('tenants/:tenant/schedules')
export class SchedulesController {
  constructor(
    private readonly bus: Bus,
    private readonly config: ConfigCache,
  ) {}

  @Get()
  @Replies(scheduleRecordsShape, 'Lists cron jobs and heartbeats, newest first.')
  async list(
    @Param('tenant') tenant: string,
    @Query() { agent_id, kind, page_token, page_size: limit }: SchedulesQuery,
  ): Promise<ScheduleRecords> {
    const request = { tenant, agent_id, kind, page_token, limit };
    const page = await this.bus.request(Schedules.list, request);
    return { ...page, items: await scrubbed(this.config, tenant, page.items) };
  }

  @Get(':id')
  @Replies(scheduleDetailShape, 'Shows a schedule, with its latest runs.')
  async get(@Param('tenant') tenant: string, @Param('id') id: string): Promise<ScheduleDetail> {
    const detail = await this.bus.request(Schedules.get, { tenant, schedule_id: id });
    return scrubbed(this.config, tenant, detail);
  }

  @Post(':id/:action')
  @Replies(scheduleRecordShape, 'Changes a schedule: enable, disable, run or remove.')
  async steer(
    @Param('tenant') tenant: string,
    @Param('id') schedule_id: string,
    @Param('action') action: string,
  ): Promise<ScheduleRecord> {
    const record = await this.bus.request(Schedules.steer, { tenant, schedule_id, action });
    return scrubbed(this.config, tenant, record);
  }
}
