import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  type CancelledRuns,
  type FinishedRun,
  type ListRunsRequest,
  Loop,
  type ResolveRunRequest,
  type RunIdentity,
  type RunOffer,
  type RunRecord,
  type RunRecords,
  type RunReference,
  type RunRenewal,
  type ScopedRunBegin,
  type ScopedRunCancel,
  type ScopedRunClaim,
  type ScopedRunFinish,
  type ScopedRunRenewal,
  type StartRunRequest,
  Supervisor,
} from '#contracts';
import { RunDirectory } from './run-directory.ts';
import { RunDispatcher } from './run-dispatcher.ts';
import { RunIntake } from './run-intake.ts';
import { RunTracker } from './run-tracker.ts';

@Controller()
export class RunController {
  constructor(
    private readonly dispatcher: RunDispatcher,
    private readonly tracker: RunTracker,
    private readonly intake: RunIntake,
    private readonly directory: RunDirectory,
  ) {}

  @Handles(Loop.claimRun)
  claim({ scope, request, waited_ms }: ScopedRunClaim): Promise<RunOffer> {
    return this.dispatcher.claim(scope, request, waited_ms);
  }

  @Handles(Loop.beginRun)
  begin({ scope, request }: ScopedRunBegin): Promise<RunOffer> {
    return this.dispatcher.begin(scope, request);
  }

  @Handles(Loop.renewRun)
  renew({ scope, request }: ScopedRunRenewal): Promise<RunRenewal> {
    return this.tracker.renew(scope, request);
  }

  @Handles(Loop.returnRun)
  giveBack({ scope, request }: ScopedRunRenewal): Promise<void> {
    return this.tracker.giveBack(scope, request);
  }

  @Handles(Loop.finishRun)
  finish({ scope, request }: ScopedRunFinish): Promise<FinishedRun> {
    return this.tracker.finish(scope, request);
  }

  @Handles(Loop.cancelRuns)
  cancel({ scope, request }: ScopedRunCancel): Promise<CancelledRuns> {
    return this.tracker.cancel(scope, request);
  }

  @Handles(Supervisor.startRun)
  start(request: StartRunRequest): Promise<RunRecord> {
    return this.intake.start(request);
  }

  @Handles(Supervisor.stopRun)
  stop(reference: RunReference): Promise<CancelledRuns> {
    return this.intake.stop(reference);
  }

  @Handles(Supervisor.getRun)
  get(reference: RunReference): Promise<RunRecord> {
    return this.directory.get(reference);
  }

  @Handles(Supervisor.listRuns)
  list(request: ListRunsRequest): Promise<RunRecords> {
    return this.directory.list(request);
  }

  @Handles(Supervisor.resolveRun)
  resolve(request: ResolveRunRequest): Promise<RunIdentity> {
    return this.directory.resolve(request);
  }
}
