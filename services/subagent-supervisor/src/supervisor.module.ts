import { Module } from '@nestjs/common';
import { Bus } from '#bus';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { Database, EventStore, SerialTransactions } from '#event-store';
import { provide, provideToolHost } from '#service';
import { bindPack } from '#tool-kit';
import { Changes } from './coordination/changes.ts';
import { Outages } from './coordination/outages.ts';
import { QueueMetrics } from './coordination/queue-metrics.ts';
import { Pruner } from './coordination/pruner.ts';
import { Sweeper } from './coordination/sweeper.ts';
import { DeliveryController } from './deliveries/delivery.controller.ts';
import { DeliveryDispatcher } from './deliveries/delivery-dispatcher.ts';
import { DeliveryQueue } from './deliveries/delivery-queue.ts';
import { MediaIntake } from './deliveries/media-intake.ts';
import { messagingPack } from './deliveries/messaging.pack.ts';
import { ErasureController } from './erasure/erasure.controller.ts';
import { UserEraser } from './erasure/user-eraser.ts';
import { FileCopier } from './files/file-copier.ts';
import { Workspaces } from './files/workspaces.ts';
import { LoopPresence } from './runs/loop-presence.ts';
import { RunController } from './runs/run.controller.ts';
import { RunDirectory } from './runs/run-directory.ts';
import { RunDispatcher } from './runs/run-dispatcher.ts';
import { RunIntake } from './runs/run-intake.ts';
import { RunQueue } from './runs/run-queue.ts';
import { RunTracker } from './runs/run-tracker.ts';
import { ScheduleController } from './schedules/admin/schedule.controller.ts';
import { ScheduleAdmin } from './schedules/admin/schedule-admin.ts';
import { CronActions } from './schedules/cron/cron-actions.ts';
import { HeartbeatActions } from './schedules/heartbeat/heartbeat-actions.ts';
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

const LEDGER = [EventStore, SerialTransactions, Database, Clock] as const;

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
    provide(Workspaces, [Bus]),
    provide(QueueMetrics, [Database, ConfigCache, Clock]),
    provide(SerialTransactions, [Database]),
    provide(Pruner, [Database, EventStore, ConfigCache, RunQueue, DeliveryQueue, ScheduleLedger]),
    provide(Sweeper, [Database, Outages, ConfigCache, Clock, RunQueue, DeliveryQueue]),
    provide(DeliveryDispatcher, [DeliveryQueue, Database, ConfigCache, Changes]),
    provide(DeliveryQueue, [...LEDGER, ConfigCache, Changes]),
    provide(MediaIntake, [DeliveryQueue, RunQueue, Workspaces, Database]),
    provide(UserEraser, [RunQueue, DeliveryQueue, SessionStore, EventStore, ConfigCache]),
    provide(FileCopier, [Workspaces]),
    provide(LoopPresence, [Database, Clock]),
    provide(RunDirectory, [RunQueue, Database, ConfigCache]),
    provide(RunDispatcher, [RunQueue, LoopPresence, SessionStore, ConfigCache]),
    provide(RunIntake, [RunQueue, FileCopier, Database]),
    provide(RunQueue, [...LEDGER, ConfigCache, Changes]),
    provide(RunTracker, [RunQueue, FileCopier, Workspaces, ConfigCache]),
    provide(ScheduleAdmin, [ScheduleLedger, ScheduleLog, Database, ConfigCache]),
    provide(CronActions, [ScheduleLedger, ScheduleLog, Database, ConfigCache]),
    provide(HeartbeatActions, [ScheduleLedger, ScheduleLog, Database, ConfigCache, Workspaces]),
    provide(ScheduleLedger, [...LEDGER, ConfigCache, RunQueue, DeliveryQueue, Workspaces]),
    provide(ScheduleLog, [RunQueue, Database]),
    provide(Scheduler, [ScheduleLedger, Database, ConfigCache]),
    provide(SessionReader, [Database, ConfigCache, Clock]),
    provide(SessionStore, [ConfigCache, Clock]),
    provide(Delegator, [RunQueue, Parentage]),
    provide(Parentage, [RunQueue, ConfigCache]),
    provide(RunWaiter, [RunQueue, LoopPresence, Database, Changes, Outages]),
    provide(Spawner, [RunQueue, Parentage, Database, ConfigCache]),
    provideToolHost(
      [
        Spawner,
        Delegator,
        RunWaiter,
        LoopPresence,
        SessionReader,
        RunQueue,
        Parentage,
        DeliveryQueue,
        CronActions,
        HeartbeatActions,
        Workspaces,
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
        workspaces,
      ) => [
        bindPack(subagentsPack, { spawner, delegator, waiter, presence }),
        bindPack(sessionsPack, { sessions, runs, parentage }),
        bindPack(messagingPack, { deliveries, workspaces }),
        bindPack(schedulesPack, { cron, heartbeat }),
      ],
    ),
  ],
})
export class SupervisorModule {}
