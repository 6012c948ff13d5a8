import { Module } from '@nestjs/common';
import { Bus } from '#bus';
import { Clock } from '#concurrency';
import { OpenCalls } from '#journal';
import { Knowledge } from '#knowledge-tools';
import { provide } from '#service';
import { CallOutcomes } from '../call-outcomes.ts';
import { Callers } from '../callers.ts';
import { Dispatcher } from '../dispatcher.ts';
import { Authenticator } from '../authenticator.ts';
import { Door } from '../../front-ends/door.ts';
import { MediaForwarder } from './media-forwarder.ts';
import { callerOfRun, namesRun } from './run-caller.ts';
import { RunIdentities } from './run-identities.ts';
import { RunReaper } from './run-reaper.ts';
import { RunRoutes } from '../../front-ends/run-routes.ts';
import { RunsController } from '../../admin/teamwork/runs.controller.ts';
import { SessionRoutes } from '../../front-ends/session-routes.ts';
import { SupervisorClient } from './supervisor-client.ts';

export const runWorkers = [SupervisorClient, RunReaper];

@Module({
  controllers: [RunsController],
  providers: [
    provide(RunIdentities, [Bus]),
    provide(MediaForwarder, [Bus]),
    provide(SupervisorClient, [Bus, Authenticator]),
    provide(RunReaper, [Bus, RunIdentities, OpenCalls, CallOutcomes]),
    provide(RunRoutes, [Door, SupervisorClient, CallOutcomes]),
    provide(SessionRoutes, [Door, SupervisorClient, Knowledge, Clock]),
  ],
})
export class RunsModule {
  constructor(
    callers: Callers,
    identities: RunIdentities,
    dispatcher: Dispatcher,
    media: MediaForwarder,
  ) {
    callers.useRunLookup((caller) => {
      if (!namesRun(caller.context)) return caller;
      return identities.of(caller.tenant, caller.context).then((run) => callerOfRun(caller, run));
    });
    dispatcher.afterRun((output, invocation) => media.forward(output, invocation));
  }
}
