import { Controller } from '@nestjs/common';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import {
  type Activity,
  type ActivityInput,
  callContextShape,
  type CataloguedTools,
  type CatalogueInput,
  decode,
  type DenyGroupsInput,
  type DenyGroupStates,
  type DiagnosisReport,
  type InstallationStatus,
  Mcp,
  type McpServerList,
  Overview,
  type TenantInput,
} from '#contracts';
import { ActivityReader, type RangeName } from '#journal';
import { ServiceSettings, surveyServices } from '#service';
import { Catalogue } from '../../calls/catalogue/catalogue.ts';
import { Serves } from '../../front-ends/serves.decorator.ts';
import { BridgedWarnings } from '../bridged-warnings.ts';
import { requireAgentOrSuggest } from '../explain.ts';
import { denyGroupsInForce } from './deny-groups.ts';
import { rollCall } from './roll-call.ts';

@Controller()
export class OverviewController {
  constructor(
    private readonly reader: ActivityReader,
    private readonly catalogue: Catalogue,
    private readonly config: ConfigCache,
    private readonly bus: Bus,
    private readonly settings: ServiceSettings,
    private readonly bridged: BridgedWarnings,
  ) {}

  @Serves(Overview.status)
  async status(): Promise<InstallationStatus> {
    const trace_url = this.settings.env.TOOLPLANE_TRACE_URL ?? '';
    return { services: await rollCall(this.bus), trace_url };
  }

  @Serves(Overview.diagnose)
  async diagnose(): Promise<DiagnosisReport> {
    return { findings: await surveyServices(this.bus) };
  }

  @Serves(Overview.mcpServers)
  async mcpServers({ tenant }: TenantInput): Promise<McpServerList> {
    const { items } = await this.bus.request(Mcp.listServers, { tenant });
    return { items, warnings: await this.bridged.at(['tenants', tenant]) };
  }

  @Serves(Overview.activity)
  async activity({ tenant, range }: ActivityInput): Promise<Activity> {
    const snapshot = await this.config.snapshot(tenant);
    return this.reader.read(snapshot.tenant, range as RangeName);
  }

  @Serves(Overview.denyGroups)
  async denyGroups({ tenant, agent_id }: DenyGroupsInput): Promise<DenyGroupStates> {
    const snapshot = await this.config.snapshot(tenant);
    if (agent_id) requireAgentOrSuggest(snapshot, agent_id);
    return { items: denyGroupsInForce(snapshot, agent_id) };
  }

  @Serves(Overview.tools)
  async tools({ tenant, agent_id, user_id }: CatalogueInput): Promise<CataloguedTools> {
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
