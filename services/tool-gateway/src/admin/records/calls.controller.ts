import { Controller } from '@nestjs/common';
import {
  type CallDetail,
  type CallDiff,
  type CallInput,
  type CallsInput,
  type CallSummaryPage,
  type CancelCallsInput,
  type CancelledCalls,
  Changes,
  Fault,
  Records,
} from '#contracts';
import { type Principal, requireAgent, requireEveryUser } from '../../calls/access.ts';
import { Authenticator } from '../../calls/authenticator.ts';
import { CallOutcomes } from '../../calls/call-outcomes.ts';
import { checkId } from '../../calls/identifiers.ts';
import { Serves } from '../../front-ends/serves.decorator.ts';
import { Undo } from '../../hosted/undo/undo.ts';
import { CallRecords } from './call-records.ts';
import { changesOf } from './changed-files.ts';

@Controller()
export class CallsController {
  constructor(
    private readonly records: CallRecords,
    private readonly outcomes: CallOutcomes,
    private readonly authenticator: Authenticator,
    private readonly undo: Undo,
  ) {}

  @Serves(Records.list)
  async list({ tenant, ...query }: CallsInput, principal: Principal): Promise<CallSummaryPage> {
    await this.authenticator.enter(principal, tenant);
    return this.records.list(tenant, principal, query);
  }

  @Serves(Records.show)
  async show({ tenant, id }: CallInput, principal: Principal): Promise<CallDetail> {
    checkId('id', id);
    const access = await this.authenticator.enter(principal, tenant);
    const detail = await this.records.show(access, id);
    return { ...detail, changes: await changesOf(detail, access, this.undo) };
  }

  @Serves(Changes.diff)
  async diff({ tenant, id }: CallInput, principal: Principal): Promise<CallDiff> {
    checkId('id', id);
    const access = await this.authenticator.enter(principal, tenant);
    const { call, context, verdict } = await this.records.show(access, id);
    if (!context || !verdict || verdict === 'deny') {
      throw new Fault('not_found', 'This call never ran, or its data has been erased.');
    }
    const place = this.undo.placeOf(access.snapshot, context);
    return this.undo.history.diff(place, call.call_id, access.secrets.scrubber);
  }

  @Serves(Records.cancel)
  async cancel(
    { tenant, call_id, agent_id }: CancelCallsInput,
    principal: Principal,
  ): Promise<CancelledCalls> {
    if (agent_id && !call_id) {
      checkId('agent_id', agent_id);
      requireAgent(principal, agent_id);
      requireEveryUser(principal, "cancel all of an agent's calls");
      return {
        call_ids: await this.outcomes.cancelAll({ tenant, agentId: agent_id }, principal.name),
      };
    }
    if (!call_id || agent_id) throw new Fault('bad_request', 'Give either call_id or agent_id.');
    const result = await this.outcomes.cancel(
      { call_id },
      await this.authenticator.enter(principal, tenant),
    );
    return { call_ids: result.error?.code === 'cancelled' ? [call_id] : [] };
  }
}
