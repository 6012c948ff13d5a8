import { Module } from '@nestjs/common';
import { AdminModule } from './admin/admin.module.ts';
import { CallsModule } from './calls/calls.module.ts';
import { FrontEndsModule } from './front-ends/front-ends.module.ts';
import { HostedModule } from './hosted/hosted.module.ts';

@Module({ imports: [CallsModule, FrontEndsModule, HostedModule, AdminModule] })
export class GatewayModule {}
