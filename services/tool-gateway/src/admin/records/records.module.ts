import { Module } from '@nestjs/common';
import { Clock } from '#concurrency';
import { Database } from '#event-store';
import { JournalReader, Tallies } from '#journal';
import { provide } from '#service';
import { ApprovalsController } from './approvals.controller.ts';
import { CallRecords } from './call-records.ts';
import { CallsController } from './calls.controller.ts';

@Module({
  controllers: [CallsController, ApprovalsController],
  providers: [provide(CallRecords, [Database, JournalReader]), provide(Tallies, [Database, Clock])],
})
export class RecordsModule {}
