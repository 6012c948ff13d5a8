import {
  type BeginRunRequest,
  type CancelledRuns,
  type CancelRunsRequest,
  type ClaimDeliveryRequest,
  type ClaimRunRequest,
  Deliveries,
  type DeliveryOffer,
  Fault,
  Loop,
  RUN_SESSION_PREFIX,
  type RunOffer,
  Runs,
} from '#contracts';
import type { CallOutcomes } from '../calls/call-outcomes.ts';
import { checkContext } from '../calls/identifiers.ts';
import type { Access } from '../door/access.ts';
import type { Door } from '../door/door.ts';
import { namesRun } from './run.caller.ts';
import type { SupervisorClient } from './supervisor.client.ts';

/** Finishing may copy the run's files. */
const FINISH_MS_MAX = 30_000;

/** The `runs.*` and `deliveries.*` operations. Text leaves only through the tenant's scrubber. */
export class RunRoutes {
  constructor(
    door: Door,
    private readonly supervisor: SupervisorClient,
    private readonly outcomes: CallOutcomes,
  ) {
    door.open(Runs.claim, (request, access) => this.claimRun(request, access));
    door.open(Runs.begin, (request, access) => this.begin(request, access));
    door.open(Runs.renew, (request, access) => supervisor.ask(Loop.renewRun, request, access));
    door.open(Runs.finish, (request, access) => {
      const { result, error } = request;
      const texts = access.secrets.scrubber.json({ result, error }).value;
      return supervisor.ask(Loop.finishRun, { ...request, ...texts }, access, FINISH_MS_MAX);
    });
    door.open(Runs.cancel, (request, access) => this.cancel(request, access));
    door.open(Deliveries.claim, (request, access) => this.claimDelivery(request, access));
    door.open(Deliveries.ack, (request, access) =>
      supervisor.ask(Loop.ackDelivery, request, access),
    );
  }

  private async claimRun(request: ClaimRunRequest, access: Access): Promise<RunOffer> {
    const run = await this.supervisor.claim(Loop.claimRun, request, access, (offer) => offer.run);
    return { run: run && { ...run, message: access.secrets.scrubber.text(run.message).text } };
  }

  private begin(request: BeginRunRequest, access: Access): Promise<RunOffer> {
    checkContext(request.context);
    if (namesRun(request.context)) {
      const rule = `A new turn has no run_id, and no session_key that begins ${RUN_SESSION_PREFIX}`;
      throw new Fault('bad_request', `${rule}. Such runs come from runs.claim.`);
    }
    return this.supervisor.ask(Loop.beginRun, request, access);
  }

  private async cancel(request: CancelRunsRequest, access: Access): Promise<CancelledRuns> {
    const { tenant, principal } = access;
    const cancelled = await this.supervisor.ask(Loop.cancelRuns, request, access);
    await this.outcomes.cancelAll({ tenant, runIds: cancelled.run_ids }, principal.name);
    return cancelled;
  }

  private async claimDelivery(
    request: ClaimDeliveryRequest,
    access: Access,
  ): Promise<DeliveryOffer> {
    const delivery = await this.supervisor.claim(
      Loop.claimDelivery,
      request,
      access,
      (offer) => offer.delivery,
    );
    if (!delivery) return {};
    return { delivery: { ...delivery, text: access.secrets.scrubber.text(delivery.text).text } };
  }
}
