import { Module } from '@nestjs/common';
import { Bus } from '#bus';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { Database, EventStore, SerialTransactions } from '#event-store';
import { provide, provideToolHost } from '#service';
import { bindPack } from '#tool-kit';
import { BoardController } from './admin/board.controller.ts';
import { BoardAdmin } from './admin/board-admin.ts';
import { TaskFinder } from './board/task-finder.ts';
import { TaskLedger } from './board/task-ledger.ts';
import { TaskPruner } from './board/task-pruner.ts';
import { Departures } from './dispatch/departures.ts';
import { ErrandRunner } from './dispatch/errand-runner.ts';
import { RunLink } from './dispatch/run-link.ts';
import { RunListener } from './dispatch/run-listener.ts';
import { TaskActions } from './tool/task-actions.ts';
import { TaskCreator } from './tool/task-creator.ts';
import { teamPack } from './tool/team.pack.ts';

@Module({
  controllers: [BoardController],
  providers: [
    provide(BoardAdmin, [TaskLedger, TaskFinder, EventStore, Database, ConfigCache]),
    provide(TaskFinder, [TaskLedger, Database, ConfigCache]),
    provide(SerialTransactions, [Database]),
    provide(TaskLedger, [EventStore, SerialTransactions, Database, Clock]),
    provide(ErrandRunner, [TaskLedger, RunLink, Database, ConfigCache, Clock]),
    provide(TaskPruner, [TaskLedger, Database, ConfigCache]),
    provide(Departures, [TaskLedger, Database, ConfigCache]),
    provide(RunLink, [Bus]),
    provide(RunListener, [TaskLedger, RunLink, Database, Bus]),
    provide(TaskActions, [TaskLedger, TaskCreator, TaskFinder, RunLink, Database, ConfigCache]),
    provide(TaskCreator, [TaskLedger, ConfigCache]),
    provideToolHost([TaskActions], (actions) => [bindPack(teamPack, actions)]),
  ],
})
export class BoardModule {}
