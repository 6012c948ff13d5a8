import { Controller } from '@nestjs/common';
import type { Envelope } from '#bus';
import {
  type AckDeliveryRequest,
  type AckedDelivery,
  type BeginRunRequest,
  type CancelledRuns,
  type CancelRunsRequest,
  type ClaimDeliveryRequest,
  type ClaimRunRequest,
  Deliveries,
  type DeliveryOffer,
  Fault,
  type FinishedRun,
  type FinishRunRequest,
  type LeasedDelivery,
  type LeasedRun,
  Loop,
  type Operation,
  type RenewRunRequest,
  RUN_SESSION_PREFIX,
  type RunOffer,
  type RunRenewal,
  Runs,
} from '#contracts';
import { CallOutcomes } from '../calls/call-outcomes.ts';
import { checkContext } from '../calls/identifiers.ts';
import { type Access, nameInEvents } from '../calls/access.ts';
import { namesRun } from '../calls/runs/run-caller.ts';
import { type Leasing, type Scoped, SupervisorClient } from '../calls/runs/supervisor-client.ts';
import { Serves } from './serves.decorator.ts';

/** Finishing may copy the run's files. */
const FINISH_MS_MAX = 30_000;

/** The `runs.*` and `deliveries.*` operations. Text leaves only through the tenant's scrubber. */
@Controller()
export class RunsController {
  constructor(
    private readonly supervisor: SupervisorClient,
    private readonly outcomes: CallOutcomes,
  ) {}

  @Serves(Runs.claim)
  async claimRun(request: ClaimRunRequest, access: Access, envelope: Envelope): Promise<RunOffer> {
    const run = await this.supervisor.claim(this.runsBy(Loop.claimRun), request, access, envelope);
    return { run: run && { ...run, message: access.secrets.scrubber.text(run.message).text } };
  }

  @Serves(Runs.begin)
  async begin(request: BeginRunRequest, access: Access, envelope: Envelope): Promise<RunOffer> {
    checkContext(request.context);
    if (namesRun(request.context)) {
      const rule = `A new turn has no run_id, and no session_key that begins ${RUN_SESSION_PREFIX}`;
      throw new Fault('bad_request', `${rule}. Such runs come from runs.claim.`);
    }
    return {
      run: await this.supervisor.lease(this.runsBy(Loop.beginRun), request, access, envelope),
    };
  }

  @Serves(Runs.renew)
  renew(request: RenewRunRequest, access: Access): Promise<RunRenewal> {
    return this.supervisor.ask(Loop.renewRun, request, access);
  }

  @Serves(Runs.finish)
  finish(request: FinishRunRequest, access: Access): Promise<FinishedRun> {
    const { result, error } = request;
    const texts = access.secrets.scrubber.json({ result, error }).value;
    return this.supervisor.ask(Loop.finishRun, { ...request, ...texts }, access, FINISH_MS_MAX);
  }

  @Serves(Runs.cancel)
  async cancel(request: CancelRunsRequest, access: Access): Promise<CancelledRuns> {
    const { tenant, principal } = access;
    const cancelled = await this.supervisor.ask(Loop.cancelRuns, request, access);
    await this.outcomes.cancelAll({ tenant, runIds: cancelled.run_ids }, nameInEvents(principal));
    return cancelled;
  }

  @Serves(Deliveries.ack)
  ack(request: AckDeliveryRequest, access: Access): Promise<AckedDelivery> {
    return this.supervisor.ask(Loop.ackDelivery, request, access);
  }

  @Serves(Deliveries.claim)
  async claimDelivery(
    request: ClaimDeliveryRequest,
    access: Access,
    envelope: Envelope,
  ): Promise<DeliveryOffer> {
    const leasing: Leasing<ClaimDeliveryRequest, DeliveryOffer, LeasedDelivery> = {
      operation: Loop.claimDelivery,
      pick: (offer) => offer.delivery,
      undo: ({ delivery_id, lease }) =>
        this.supervisor.ask(
          Loop.returnDelivery,
          { delivery_id, lease, error: '', permanent: false },
          access,
        ),
    };
    const delivery = await this.supervisor.claim(leasing, request, access, envelope);
    if (!delivery) return {};
    return { delivery: { ...delivery, text: access.secrets.scrubber.text(delivery.text).text } };
  }

  private runsBy<Request>(
    operation: Operation<Scoped<Request>, RunOffer>,
  ): Leasing<Request, RunOffer, LeasedRun> {
    return {
      operation,
      pick: ({ run }) => run,
      undo: ({ run_id, lease }, access) =>
        this.supervisor.ask(Loop.returnRun, { run_id, lease }, access),
    };
  }
}
