import { Module } from '@nestjs/common';
import { Clock } from '#concurrency';
import { Database } from '#event-store';
import { provide } from '#service';
import { JournalReader } from '../../journal/journal-reader.ts';
import { ApprovalsController } from './approvals.controller.ts';
import { CallRecords } from './call-records.ts';
import { CallsController } from './calls.controller.ts';
import { Tallies } from './tallies.ts';

@Module({
  controllers: [CallsController, ApprovalsController],
  providers: [provide(CallRecords, [Database, JournalReader]), provide(Tallies, [Database, Clock])],
})
export class RecordsModule {}
