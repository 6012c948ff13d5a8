import { Body, Get, Param, Post, Query } from '@nestjs/common';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import {
  Board,
  type TaskDetail,
  taskDetailShape,
  type TaskRecord,
  type TaskRecords,
  taskRecordShape,
  taskRecordsShape,
} from '#contracts';
import { AdminController, Replies } from '../kit/index.ts';
import { scrubbed } from './scrubbed.ts';
import { TaskQuery, TasksQuery, TaskSteering } from './teamwork.dto.ts';

@AdminController('tenants/:tenant/tasks')
export class TasksController {
  constructor(
    private readonly bus: Bus,
    private readonly config: ConfigCache,
  ) {}

  @Get()
  @Replies(taskRecordsShape, "Lists the tasks on a tenant's boards, newest first.")
  async list(@Param('tenant') tenant: string, @Query() filter: TasksQuery): Promise<TaskRecords> {
    const { team, status, owner, query, page_token, page_size: limit } = filter;
    const request = { tenant, team, status, owner, query, page_token, limit };
    const page = await this.bus.request(Board.listTasks, request);
    return { ...page, items: await scrubbed(this.config, tenant, page.items) };
  }

  @Get(':id')
  @Replies(taskDetailShape, 'Shows a task, with its comments and its history.')
  async get(
    @Param('tenant') tenant: string,
    @Param('id') task_id: string,
    @Query() { after_version }: TaskQuery,
  ): Promise<TaskDetail> {
    const detail = await this.bus.request(Board.getTask, { tenant, task_id, after_version });
    return scrubbed(this.config, tenant, detail);
  }

  @Post(':id/:action')
  @Replies(taskRecordShape, 'Acts as the lead: assign, approve, reject, cancel or retry.')
  async steer(
    @Param('tenant') tenant: string,
    @Param('id') task_id: string,
    @Param('action') action: string,
    @Body() body: TaskSteering,
  ): Promise<TaskRecord> {
    const request = { tenant, task_id, action, assignee: body.assignee, text: body.text };
    return scrubbed(this.config, tenant, await this.bus.request(Board.steerTask, request));
  }
}
