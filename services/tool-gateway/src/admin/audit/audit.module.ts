import { Module } from '@nestjs/common';
import { ConfigCache } from '#config-cache';
import { Database } from '#event-store';
import { provide } from '#service';
import { AuditController } from './audit.controller.ts';
import { Exporter } from './exporter.ts';
import { Verifier } from './verifier.ts';

@Module({
  controllers: [AuditController],
  providers: [provide(Verifier, [Database, ConfigCache]), provide(Exporter, [Database])],
})
export class AuditModule {}
