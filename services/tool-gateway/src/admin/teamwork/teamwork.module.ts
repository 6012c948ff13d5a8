import { Module } from '@nestjs/common';
import { SchedulesController } from './schedules.controller.ts';
import { TasksController } from './tasks.controller.ts';

@Module({ controllers: [SchedulesController, TasksController] })
export class TeamworkModule {}
