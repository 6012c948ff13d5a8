import { Module } from '@nestjs/common';
import { Clock } from '#concurrency';
import { Database } from '#event-store';
import { ActivityReader } from '#journal';
import { provide } from '#service';
import { OverviewController } from './overview.controller.ts';

@Module({
  controllers: [OverviewController],
  providers: [provide(ActivityReader, [Database, Clock])],
})
export class OverviewModule {}
