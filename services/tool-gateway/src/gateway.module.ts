import { Module } from '@nestjs/common';
import { AdminModule } from './admin/admin.module.ts';
import { AuditModule } from './admin/audit/audit.module.ts';
import { CallsModule } from './calls/calls.module.ts';
import { ErasureModule } from './admin/erasure/erasure.module.ts';
import { FrontEndsModule } from './front-ends/front-ends.module.ts';
import { HostedModule } from './hosted/hosted.module.ts';
import { OverviewModule } from './admin/overview/overview.module.ts';
import { ProvidersModule } from './admin/providers/providers.module.ts';
import { SimulationModule } from './admin/simulation/simulation.module.ts';
import { TeamworkModule } from './admin/teamwork/teamwork.module.ts';
import { RecordsModule } from './admin/records/records.module.ts';

@Module({
  imports: [
    CallsModule,
    FrontEndsModule,
    HostedModule,
    AdminModule,
    AuditModule,
    ErasureModule,
    SimulationModule,
    RecordsModule,
    OverviewModule,
    TeamworkModule,
    ProvidersModule,
  ],
})
export class GatewayModule {}
