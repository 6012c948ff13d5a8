import { Body, Get, Param, Post, Query } from '@nestjs/common';
import {
  type CallDetail,
  callDetailShape,
  type CallSummaryPage,
  callSummaryPageShape,
  type CancelledCalls,
  cancelledCallsShape,
  Fault,
} from '#contracts';
import { AdminController, Holder, Replies } from '../kit/index.ts';
import { CallOutcomes } from '../../calls/call-outcomes.ts';
import { checkId } from '../../calls/identifiers.ts';
import { type Principal, requireAgent } from '../../calls/access.ts';
import { Authenticator } from '../../calls/authenticator.ts';
import { CallRecords } from './call-records.ts';
import { CallQuery, CancelBody } from './records.dto.ts';

@AdminController('tenants/:tenant/calls', { kinds: ['agent'] })
export class CallsController {
  constructor(
    private readonly records: CallRecords,
    private readonly outcomes: CallOutcomes,
    private readonly authenticator: Authenticator,
  ) {}

  @Get()
  @Replies(callSummaryPageShape, 'Lists calls and refusals, newest first.')
  async list(
    @Holder() principal: Principal,
    @Param('tenant') tenant: string,
    @Query() query: CallQuery,
  ): Promise<CallSummaryPage> {
    await this.authenticator.enter(principal, tenant);
    return this.records.list(tenant, principal, query);
  }

  @Get(':id')
  @Replies(callDetailShape, 'Shows one call, by its call id or its record id.')
  show(
    @Holder() principal: Principal,
    @Param('tenant') tenant: string,
    @Param('id') id: string,
  ): Promise<CallDetail> {
    checkId('id', id);
    return this.records.show(tenant, principal, id);
  }

  @Post('cancel')
  @Replies(cancelledCallsShape, "Ends one call, or all of an agent's that are running or held.")
  async cancel(
    @Holder() principal: Principal,
    @Param('tenant') tenant: string,
    @Body() { call_id, agent_id }: CancelBody,
  ): Promise<CancelledCalls> {
    if (agent_id && !call_id) {
      checkId('agent_id', agent_id);
      requireAgent(principal, agent_id);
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
