import { Module } from '@nestjs/common';
import { Bus } from '#bus';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { Database, EventStore, SerialTransactions } from '#event-store';
import { provide, provideToolHost, ServiceSettings } from '#service';
import { bindPack } from '#tool-kit';
import { Changes } from './coordination/changes.ts';
import { Outages } from './coordination/outages.ts';
import { QueueMetrics } from './coordination/queue-metrics.ts';
import { Pruner } from './coordination/pruner.ts';
import { Sweeper } from './coordination/sweeper.ts';
import { DeliveryController } from './deliveries/delivery.controller.ts';
import { DeliveryDispatcher } from './deliveries/delivery-dispatcher.ts';
import { DeliveryLedger } from './deliveries/delivery-ledger.ts';
import { MediaIntake } from './deliveries/media-intake.ts';
import { messagingPack } from './deliveries/messaging.pack.ts';
import { ErasureController } from './erasure/erasure.controller.ts';
import { UserEraser } from './erasure/user-eraser.ts';
import { CopyPruner } from './files/copy-pruner.ts';
import { FileCarrier } from './files/file-carrier.ts';
import { LoopPresence } from './runs/loop-presence.ts';
import { RunController } from './runs/run.controller.ts';
import { RunDirectory } from './runs/run-directory.ts';
import { RunDispatcher } from './runs/run-dispatcher.ts';
import { RunIntake } from './runs/run-intake.ts';
import { RunLedger } from './runs/run-ledger.ts';
import { RunTracker } from './runs/run-tracker.ts';
import { ScheduleController } from './schedules/admin/schedule.controller.ts';
import { ScheduleOffice } from './schedules/admin/schedule-office.ts';
import { CronDesk } from './schedules/cron/cron-desk.ts';
import { HeartbeatDesk } from './schedules/heartbeat/heartbeat-desk.ts';
import { ScheduleLedger } from './schedules/schedule-ledger.ts';
import { ScheduleLog } from './schedules/schedule-log.ts';
import { Scheduler } from './schedules/scheduler.ts';
import { schedulesPack } from './schedules/schedules.pack.ts';
import { SessionController } from './sessions/session.controller.ts';
import { SessionReader } from './sessions/session-reader.ts';
import { SessionStore } from './sessions/session-store.ts';
import { sessionsPack } from './sessions/sessions.pack.ts';
import { Delegator } from './subagents/delegator.ts';
import { Parentage } from './subagents/parentage.ts';
import { RunWaiter } from './subagents/run-waiter.ts';
import { Spawner } from './subagents/spawner.ts';
import { subagentsPack } from './subagents/subagents.pack.ts';

@Module({
  controllers: [
    DeliveryController,
    ErasureController,
    RunController,
    ScheduleController,
    SessionController,
  ],
  providers: [
    provide(Changes, [Bus]),
    provide(Outages, [Bus, Clock]),
    provide(CopyPruner, [Database, Bus, ConfigCache, ServiceSettings, Clock]),
    provide(QueueMetrics, [Database, ConfigCache, Clock]),
    provide(SerialTransactions, [Database]),
    provide(Pruner, [Database, EventStore, ConfigCache, Clock, RunLedger, DeliveryLedger]),
    provide(Sweeper, [Database, Outages, ConfigCache, Clock, RunLedger, DeliveryLedger]),
    provide(DeliveryDispatcher, [DeliveryLedger, Database, ConfigCache, Changes, Clock]),
    provide(DeliveryLedger, [EventStore, SerialTransactions, ConfigCache, Changes, Clock]),
    provide(MediaIntake, [DeliveryLedger, RunLedger, FileCarrier, Database]),
    provide(UserEraser, [RunLedger, DeliveryLedger, SessionStore, EventStore, ConfigCache]),
    provide(FileCarrier, [ConfigCache, ServiceSettings]),
    provide(LoopPresence, [Database, Clock]),
    provide(RunDirectory, [RunLedger, Database, ConfigCache]),
    provide(RunDispatcher, [
      RunLedger,
      LoopPresence,
      SessionStore,
      Database,
      ConfigCache,
      Changes,
      Clock,
    ]),
    provide(RunIntake, [RunLedger, FileCarrier, Database]),
    provide(RunLedger, [EventStore, SerialTransactions, ConfigCache, Changes, Clock]),
    provide(RunTracker, [RunLedger, FileCarrier, Database, ConfigCache, Clock]),
    provide(ScheduleOffice, [ScheduleLedger, ScheduleLog, Database, ConfigCache]),
    provide(CronDesk, [ScheduleLedger, ScheduleLog, Database, ConfigCache]),
    provide(HeartbeatDesk, [ScheduleLedger, ScheduleLog, Database, ConfigCache]),
    provide(ScheduleLedger, [
      EventStore,
      RunLedger,
      DeliveryLedger,
      ConfigCache,
      ServiceSettings,
      Clock,
    ]),
    provide(ScheduleLog, [RunLedger, Database]),
    provide(Scheduler, [ScheduleLedger, Database, ConfigCache]),
    provide(SessionReader, [Database, ConfigCache, Clock]),
    provide(SessionStore, [ConfigCache, Clock]),
    provide(Delegator, [RunLedger, Parentage]),
    provide(Parentage, [RunLedger, ConfigCache]),
    provide(RunWaiter, [RunLedger, LoopPresence, Database, Changes, Outages, Clock]),
    provide(Spawner, [RunLedger, Parentage, Database, ConfigCache]),
    provideToolHost(
      [
        Spawner,
        Delegator,
        RunWaiter,
        LoopPresence,
        SessionReader,
        RunLedger,
        Parentage,
        DeliveryLedger,
        CronDesk,
        HeartbeatDesk,
      ],
      (
        spawner,
        delegator,
        waiter,
        presence,
        sessions,
        runs,
        parentage,
        deliveries,
        cron,
        heartbeat,
      ) => [
        bindPack(subagentsPack, { spawner, delegator, waiter, presence }),
        bindPack(sessionsPack, { sessions, runs, parentage }),
        bindPack(messagingPack, deliveries),
        bindPack(schedulesPack, { cron, heartbeat }),
      ],
    ),
  ],
})
export class SupervisorModule {}
