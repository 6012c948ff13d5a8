import { Module } from '@nestjs/common';
import { Bus } from '#bus';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { Database } from '#event-store';
import {
  ActivityReader,
  BudgetLedger,
  Exporter,
  JournalReader,
  OpenCalls,
  Tallies,
  UsageEvents,
  UsageReader,
  Verifier,
  ScriptLog,
} from '#journal';
import { Knowledge } from '#knowledge-tools';
import { provide, ServiceSettings } from '#service';
import { CallOutcomes } from '../calls/call-outcomes.ts';
import { SignIns } from '../calls/identity/sign-ins.ts';
import { Catalogue } from '../calls/catalogue/catalogue.ts';
import { Metering } from '../calls/usage/metering.ts';
import { PolicyClient } from '../front-ends/policy-client.ts';
import { AuditController } from './audit.controller.ts';
import { BridgedWarnings } from './bridged-warnings.ts';
import { ConfigurationController } from './configuration/configuration.controller.ts';
import { ErasureController } from './erasure/erasure.controller.ts';
import { TenantEraser } from './erasure/tenant-eraser.ts';
import { UserEraser } from './erasure/user-eraser.ts';
import { KnowledgeController } from './knowledge.controller.ts';
import { OverviewController } from './overview/overview.controller.ts';
import { ApprovalsController } from './records/approvals.controller.ts';
import { CallRecords } from './records/call-records.ts';
import { CallsController } from './records/calls.controller.ts';
import { TimelinesController } from './records/timelines.controller.ts';
import { SandboxesController } from './sandboxes.controller.ts';
import { Simulator } from './simulation/simulator.ts';
import { BudgetStates } from './usage/budget-states.ts';
import { StorageMeter } from './usage/storage-meter.ts';
import { UsageController } from './usage/usage.controller.ts';

/** The admin operations that the gateway answers itself. */
@Module({
  controllers: [
    ApprovalsController,
    AuditController,
    CallsController,
    ConfigurationController,
    ErasureController,
    KnowledgeController,
    OverviewController,
    SandboxesController,
    TimelinesController,
    UsageController,
  ],
  providers: [
    provide(ActivityReader, [Database, Clock]),
    provide(BridgedWarnings, [ConfigCache, Catalogue]),
    provide(BudgetStates, [Database, ConfigCache, UsageReader, Clock]),
    provide(CallRecords, [Database, JournalReader, ScriptLog]),
    provide(Exporter, [Database]),
    provide(Simulator, [Database, PolicyClient, Catalogue, ServiceSettings, ConfigCache]),
    provide(StorageMeter, [
      Metering,
      UsageEvents,
      UsageReader,
      ConfigCache,
      ServiceSettings,
      Clock,
    ]),
    provide(Tallies, [Database, Clock]),
    provide(TenantEraser, [Database, Bus, CallOutcomes, OpenCalls, ServiceSettings]),
    provide(UsageReader, [Database]),
    provide(UserEraser, [
      Database,
      ConfigCache,
      Bus,
      CallOutcomes,
      Knowledge,
      ServiceSettings,
      SignIns,
      BudgetLedger,
    ]),
    provide(Verifier, [Database, ConfigCache]),
  ],
})
export class AdminModule {}
