import { Module } from '@nestjs/common';
import { ConfigCache } from '#config-cache';
import { Database } from '#event-store';
import { Exporter, Verifier } from '#journal';
import { provide } from '#service';
import { AuditController } from './audit.controller.ts';

@Module({
  controllers: [AuditController],
  providers: [provide(Verifier, [Database, ConfigCache]), provide(Exporter, [Database])],
})
export class AuditModule {}
