import { Module } from '@nestjs/common';
import { CallsModule } from './calls/calls.module.ts';
import { TimeToolsModule } from './time-tools/time-tools.module.ts';

@Module({ imports: [CallsModule, TimeToolsModule] })
export class GatewayModule {}
