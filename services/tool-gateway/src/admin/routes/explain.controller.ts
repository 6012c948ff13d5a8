import { Get, Param, Query } from '@nestjs/common';
import { type Origins, unpack } from '#config';
import { ConfigCache } from '#config-cache';
import {
  type Actor,
  Admin,
  callContextShape,
  decode,
  type Explanation,
  explanationShape,
} from '#contracts';
import { Catalogue } from '../../calls/catalogue/catalogue.ts';
import { chooseTools, explain, requireKnownAgent } from '../explain.ts';
import { Acting, AdminController, PolicyClient, Replies } from '../kit/index.ts';
import { ExplainQuery } from './queries.dto.ts';

@AdminController('tenants/:tenant/agents/:agent/explain')
export class ExplainController {
  constructor(
    private readonly policy: PolicyClient,
    private readonly config: ConfigCache,
    private readonly catalogue: Catalogue,
  ) {}

  @Get()
  @Replies(
    explanationShape,
    'The step and the line of configuration that keep or remove each tool.',
  )
  async explain(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Param('agent') agent_id: string,
    @Query() { tool, ...context }: ExplainQuery,
  ): Promise<Explanation> {
    const { packed, revision } = await this.policy.ask(Admin.origins, { actor, tenant });
    const origins = await unpack<Origins>(packed);
    const snapshot = await this.config.snapshot(tenant, revision);
    requireKnownAgent(snapshot, agent_id);
    const caller = { tenant, context: decode(callContextShape, { ...context, agent_id }) };
    const tools = chooseTools(await this.catalogue.all(snapshot, caller), tool);
    return { revision, items: tools.map((each) => explain(each, caller, snapshot, origins)) };
  }
}
