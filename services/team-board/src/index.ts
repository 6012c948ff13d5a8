import type { ServiceDefinition } from '#service';
import { ToolHost } from '#tool-kit';
import { BoardModule } from './board.module.ts';
import { boardSchema } from './board.schema.ts';
import { TaskPruner } from './board/task-pruner.ts';
import { Departures } from './dispatch/departures.ts';
import { ErrandRunner } from './dispatch/errand-runner.ts';
import { RunListener } from './dispatch/run-listener.ts';

export const boardService: ServiceDefinition = {
  name: 'team-board',
  module: BoardModule,
  schemas: [boardSchema],
  workers: [ErrandRunner, Departures, RunListener, TaskPruner, ToolHost],
};
