import { Get, Param, Query } from '@nestjs/common';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import {
  type Activity,
  activityShape,
  callContextShape,
  type CataloguedTools,
  cataloguedToolsShape,
  decode,
  type DenyGroupStates,
  denyGroupStatesShape,
  type InstallationStatus,
  installationStatusShape,
} from '#contracts';
import { ActivityReader } from '#journal';
import { ServiceSettings } from '#service';
import { requireKnownAgent } from '../explain.ts';
import { AdminController, Replies } from '../kit/index.ts';
import { Catalogue } from '../../calls/catalogue/catalogue.ts';
import { denyGroupsInForce } from './deny-groups.ts';
import { ActivityQuery, CatalogueQuery, DenyGroupsQuery } from './overview.dto.ts';
import { rollCall } from './roll-call.ts';

@AdminController('')
export class OverviewController {
  constructor(
    private readonly reader: ActivityReader,
    private readonly catalogue: Catalogue,
    private readonly config: ConfigCache,
    private readonly bus: Bus,
    private readonly settings: ServiceSettings,
  ) {}

  @Get('status')
  @Replies(installationStatusShape, 'Says how many processes of each service answer.')
  async status(): Promise<InstallationStatus> {
    const trace_url = this.settings.env.TOOLPLANE_TRACE_URL ?? '';
    return { services: await rollCall(this.bus), trace_url };
  }

  @Get('tenants/:tenant/activity')
  @Replies(activityShape, 'Counts calls, failures and refusals over time, with their latency.')
  async activity(
    @Param('tenant') tenant: string,
    @Query() { range = '24h' }: ActivityQuery,
  ): Promise<Activity> {
    const snapshot = await this.config.snapshot(tenant);
    return this.reader.read(snapshot.tenant, range);
  }

  @Get('tenants/:tenant/deny-groups')
  @Replies(denyGroupStatesShape, 'Says which shell deny groups are in force, and by which tier.')
  async denyGroups(
    @Param('tenant') tenant: string,
    @Query() { agent_id = '' }: DenyGroupsQuery,
  ): Promise<DenyGroupStates> {
    const snapshot = await this.config.snapshot(tenant);
    if (agent_id) requireKnownAgent(snapshot, agent_id);
    return { items: denyGroupsInForce(snapshot, agent_id) };
  }

  @Get('tenants/:tenant/tools')
  @Replies(cataloguedToolsShape, 'Lists the tools that exist, whether or not policy allows them.')
  async tools(
    @Param('tenant') tenant: string,
    @Query() { agent_id, user_id }: CatalogueQuery,
  ): Promise<CataloguedTools> {
    const caller = { tenant, context: decode(callContextShape, { agent_id, user_id }) };
    const tools = await this.catalogue.all(await this.config.snapshot(tenant), caller);
    return {
      items: tools.map(({ name, description, parameters, capability, groups, source }) => ({
        name,
        description,
        parameters,
        capability,
        groups,
        source,
      })),
    };
  }
}
