import { Controller } from '@nestjs/common';
import {
  type CallDetailPage,
  type CallResult,
  HeldCalls,
  type PageInput,
  type RulingInput,
} from '#contracts';
import type { Principal } from '../../calls/access.ts';
import { Approvals } from '../../calls/approvals.ts';
import { Authenticator } from '../../calls/authenticator.ts';
import { Serves } from '../../front-ends/serves.decorator.ts';
import { CallRecords } from './call-records.ts';

@Controller()
export class ApprovalsController {
  constructor(
    private readonly records: CallRecords,
    private readonly approvals: Approvals,
    private readonly authenticator: Authenticator,
  ) {}

  @Serves(HeldCalls.list)
  async list({ tenant, ...paging }: PageInput, principal: Principal): Promise<CallDetailPage> {
    const { snapshot } = await this.authenticator.enter(principal, tenant);
    const filter = { ...paging, state: 'awaiting_approval' };
    const page = await this.records.list(tenant, principal, filter);
    return {
      items: await this.records.details(page, snapshot),
      next_page_token: page.next_page_token,
    };
  }

  @Serves(HeldCalls.approve)
  async approve(
    { tenant, call_id, wait_ms }: RulingInput,
    principal: Principal,
  ): Promise<CallResult> {
    const approver = await this.authenticator.enter(principal, tenant);
    return this.approvals.rule('approve', call_id, approver, { waitMs: wait_ms });
  }

  @Serves(HeldCalls.reject)
  async reject(
    { tenant, call_id, reason }: RulingInput,
    principal: Principal,
  ): Promise<CallResult> {
    const approver = await this.authenticator.enter(principal, tenant);
    return this.approvals.rule('reject', call_id, approver, { reason });
  }
}
