import { Body, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { Bus } from '#bus';
import { Providers, type ProvidersReport, providersReportShape } from '#contracts';
import { AdminController, Replies } from '../kit/index.ts';
import { ProvidersQuery, ProviderTestBody } from './providers.dto.ts';

const TEST_MS_MAX = 20_000;

@AdminController('tenants/:tenant/provider-status')
export class ProvidersController {
  constructor(private readonly bus: Bus) {}

  @Get()
  @Replies(
    providersReportShape,
    "Lists each tool's providers in the order in which they are tried.",
  )
  list(
    @Param('tenant') tenant: string,
    @Query() { agent_id }: ProvidersQuery,
  ): Promise<ProvidersReport> {
    return this.bus.request(Providers.report, { tenant, agent_id });
  }

  @Post('test')
  @HttpCode(200)
  @Replies(
    providersReportShape,
    "Contacts providers with the tenant's keys, and generates nothing.",
  )
  test(
    @Param('tenant') tenant: string,
    @Body() { agent_id, providers }: ProviderTestBody,
  ): Promise<ProvidersReport> {
    const request = { tenant, agent_id, test: true, only: providers };
    return this.bus.request(Providers.report, request, { timeoutMs: TEST_MS_MAX });
  }
}
