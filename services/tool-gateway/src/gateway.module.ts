import { Module } from '@nestjs/common';
import { AdminModule } from './admin/admin.module.ts';
import { AuditModule } from './admin/audit/audit.module.ts';
import { CallsModule } from './calls/calls.module.ts';
import { ErasureModule } from './admin/erasure/erasure.module.ts';
import { FilesModule } from './hosted/files/files.module.ts';
import { KnowledgeModule } from './hosted/knowledge/knowledge.module.ts';
import { McpModule } from './hosted/mcp/mcp.module.ts';
import { OverviewModule } from './admin/overview/overview.module.ts';
import { RunsModule } from './calls/runs/runs.module.ts';
import { ShellModule } from './hosted/shell.module.ts';
import { ProvidersModule } from './admin/providers/providers.module.ts';
import { SimulationModule } from './admin/simulation/simulation.module.ts';
import { TeamworkModule } from './admin/teamwork/teamwork.module.ts';
import { RecordsModule } from './admin/records/records.module.ts';
import { TimeToolsModule } from './hosted/time-tools/time-tools.module.ts';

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
