import { Module } from '@nestjs/common';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import { Database } from '#event-store';
import { OpenCalls } from '#journal';
import { Knowledge } from '#knowledge-tools';
import { provide, ServiceSettings } from '#service';
import { CallOutcomes } from '../../calls/call-outcomes.ts';
import { ErasureController } from './erasure.controller.ts';
import { TenantEraser } from './tenant-eraser.ts';
import { UserEraser } from './user-eraser.ts';

@Module({
  controllers: [ErasureController],
  providers: [
    provide(TenantEraser, [Database, Bus, CallOutcomes, OpenCalls, ServiceSettings]),
    provide(UserEraser, [Database, ConfigCache, Bus, CallOutcomes, Knowledge, ServiceSettings]),
  ],
})
export class ErasureModule {}
