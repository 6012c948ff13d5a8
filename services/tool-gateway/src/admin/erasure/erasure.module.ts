import { Module } from '@nestjs/common';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import { Database } from '#event-store';
import { JournalReader } from '#journal';
import { Knowledge } from '#knowledge-tools';
import { provide } from '#service';
import { CallOutcomes } from '../../calls/call-outcomes.ts';
import { Dispatcher } from '../../calls/dispatcher.ts';
import { ErasureController } from './erasure.controller.ts';
import { JournalEraser } from './journal-eraser.ts';
import { TenantEraser } from './tenant-eraser.ts';
import { UserEraser } from './user-eraser.ts';

@Module({
  controllers: [ErasureController],
  providers: [
    provide(JournalEraser, [Database, JournalReader, CallOutcomes]),
    provide(TenantEraser, [Database, Bus, CallOutcomes, Dispatcher]),
    provide(UserEraser, [Database, ConfigCache, Bus, JournalEraser, Knowledge, Dispatcher]),
  ],
})
export class ErasureModule {}
