import { Module } from '@nestjs/common';
import { RunsController } from './runs.controller.ts';
import { SchedulesController } from './schedules.controller.ts';
import { TasksController } from './tasks.controller.ts';

@Module({ controllers: [RunsController, SchedulesController, TasksController] })
export class TeamworkModule {}
