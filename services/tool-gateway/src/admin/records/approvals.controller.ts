import { Body, Get, Param, Post, Query } from '@nestjs/common';
import {
  type CallDetailPage,
  callDetailPageShape,
  type CallResult,
  callResultShape,
} from '#contracts';
import { AdminController, Holder, PageQuery, Replies } from '../kit/index.ts';
import { Approvals } from '../../calls/approvals.ts';
import type { Principal } from '../../calls/access.ts';
import { Authenticator } from '../../calls/authenticator.ts';
import { CallRecords } from './call-records.ts';
import { RulingBody } from './records.dto.ts';

@AdminController('tenants/:tenant/approvals', { kinds: ['approver'] })
export class ApprovalsController {
  constructor(
    private readonly records: CallRecords,
    private readonly approvals: Approvals,
    private readonly authenticator: Authenticator,
  ) {}

  @Get()
  @Replies(callDetailPageShape, 'Lists the calls that wait for a person, with their arguments.')
  async list(
    @Holder() principal: Principal,
    @Param('tenant') tenant: string,
    @Query() { page_token, page_size }: PageQuery,
  ): Promise<CallDetailPage> {
    await this.authenticator.enter(principal, tenant);
    const page = await this.records.list(tenant, principal, {
      page_token,
      page_size,
      state: 'awaiting_approval',
    });
    return { items: await this.records.details(page), next_page_token: page.next_page_token };
  }

  @Post(':call_id/approve')
  @Replies(callResultShape, 'Starts a held call, if policy still lets it run.')
  async approve(
    @Holder() principal: Principal,
    @Param('tenant') tenant: string,
    @Param('call_id') callId: string,
    @Body() { wait_ms }: RulingBody,
  ): Promise<CallResult> {
    const approver = await this.authenticator.enter(principal, tenant);
    return this.approvals.rule('approve', callId, approver, { waitMs: wait_ms });
  }

  @Post(':call_id/reject')
  @Replies(callResultShape, 'Ends a held call as denied.')
  async reject(
    @Holder() principal: Principal,
    @Param('tenant') tenant: string,
    @Param('call_id') callId: string,
    @Body() { reason }: RulingBody,
  ): Promise<CallResult> {
    const approver = await this.authenticator.enter(principal, tenant);
    return this.approvals.rule('reject', callId, approver, { reason });
  }
}
