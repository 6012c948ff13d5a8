import { Module } from '@nestjs/common';
import { AdminModule } from './admin/admin.module.ts';
import { AuditModule } from './audit/audit.module.ts';
import { CallsModule } from './calls/calls.module.ts';
import { ErasureModule } from './erasure/erasure.module.ts';
import { FilesModule } from './files/files.module.ts';
import { KnowledgeModule } from './knowledge/knowledge.module.ts';
import { McpModule } from './mcp/mcp.module.ts';
import { OverviewModule } from './overview/overview.module.ts';
import { RunsModule } from './runs/runs.module.ts';
import { ShellModule } from './shell/shell.module.ts';
import { ProvidersModule } from './providers/providers.module.ts';
import { SimulationModule } from './simulation/simulation.module.ts';
import { TeamworkModule } from './teamwork/teamwork.module.ts';
import { RecordsModule } from './records/records.module.ts';
import { TimeToolsModule } from './time-tools/time-tools.module.ts';

@Module({
  imports: [
    CallsModule,
    AdminModule,
    AuditModule,
    ErasureModule,
    SimulationModule,
    RecordsModule,
    OverviewModule,
    FilesModule,
    KnowledgeModule,
    RunsModule,
    McpModule,
    ShellModule,
    TeamworkModule,
    TimeToolsModule,
    ProvidersModule,
  ],
})
export class GatewayModule {}
