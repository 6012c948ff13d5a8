import { Body, Delete, Get, Headers, Param, Patch, Put, Query } from '@nestjs/common';
import {
  type Actor,
  type EffectiveSettingsList,
  effectiveSettingsListShape,
  type Resource,
  Resources,
  type TenantPage,
  tenantPageShape,
} from '#contracts';
import { Acting, AdminController, Admits, PageQuery, PolicyClient, Replies } from '../kit/index.ts';
import { AgentQuery, RemovalQuery } from './queries.dto.ts';
import { type Removal, ResourceClient, type Written } from './resource-client.ts';
import { removalSchema, resourceSchemas, Writes } from './resource.dto.ts';

const schemas = resourceSchemas('Tenant', ['tenants', '']);

@AdminController('tenants')
export class TenantsController {
  constructor(
    private readonly resources: ResourceClient,
    private readonly policy: PolicyClient,
  ) {}

  @Get()
  @Replies(tenantPageShape, 'Lists the tenants that this key administers.')
  list(@Acting() actor: Actor, @Query() { page_token, page_size }: PageQuery): Promise<TenantPage> {
    return this.policy.ask(Resources.listTenants, { actor, page_token, page_size });
  }

  @Get(':tenant')
  @Replies(schemas.read, "Reads a tenant's whole configuration. Secrets are masked.")
  get(@Acting() actor: Actor, @Param('tenant') tenant: string): Promise<Resource> {
    return this.resources.read(actor, ['tenants', tenant]);
  }

  @Put(':tenant')
  @Writes(schemas.value)
  @Replies(schemas.written, 'Replaces it. The master may also create one.')
  put(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Body() value: unknown,
    @Headers('if-match') match?: string,
  ): Promise<Written> {
    return this.resources.write('put', actor, ['tenants', tenant], value, match);
  }

  @Patch(':tenant')
  @Writes('patch')
  @Replies(schemas.written, 'Changes part of it.')
  patch(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Body() value: unknown,
    @Headers('if-match') match?: string,
  ): Promise<Written> {
    return this.resources.write('patch', actor, ['tenants', tenant], value, match);
  }

  @Delete(':tenant')
  @Admits('master')
  @Writes()
  @Replies(removalSchema, 'Removes a tenant with its keys and secrets. Master only.')
  remove(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Query() query: RemovalQuery,
    @Headers('if-match') match?: string,
  ): Promise<Removal> {
    return this.resources.remove(actor, ['tenants', tenant], match, query);
  }

  @Get(':tenant/effective-settings')
  @Replies(
    effectiveSettingsListShape,
    "Each tool's settings in force, and the tier they come from.",
  )
  effectiveSettings(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Query() { agent_id }: AgentQuery,
  ): Promise<EffectiveSettingsList> {
    return this.policy.ask(Resources.effectiveSettings, { actor, tenant, agent_id });
  }
}
