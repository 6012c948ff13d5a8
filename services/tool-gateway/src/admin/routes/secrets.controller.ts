import { Body, Delete, Get, Headers, Param, Put, Query } from '@nestjs/common';
import type { Actor, Resource, ResourcePage } from '#contracts';
import { Acting, AdminController, PageQuery, Replies } from '../kit/index.ts';
import { SecretBody } from './bodies.dto.ts';
import { RemovalQuery } from './queries.dto.ts';
import { type Removal, ResourceClient, type Written } from './resource-client.ts';
import { removalSchema, resourceSchemas, SetsUnread, Writes } from './resource.dto.ts';

const schemas = resourceSchemas('Secret', ['tenants', '', 'secrets', '']);

type Place = { tenant: string; name: string };

@AdminController('tenants/:tenant/secrets')
export class SecretsController {
  constructor(private readonly resources: ResourceClient) {}

  @Get()
  @Replies(schemas.page, 'Lists their names. Values are masked.')
  list(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Query() page: PageQuery,
  ): Promise<ResourcePage> {
    return this.resources.list(actor, ['tenants', tenant, 'secrets'], page);
  }

  @Get(':name')
  @Replies(schemas.read, "Reads one's version. Its value is masked.")
  get(@Acting() actor: Actor, @Param() { tenant, name }: Place): Promise<Resource> {
    return this.resources.read(actor, ['tenants', tenant, 'secrets', name]);
  }

  @Put(':name')
  @SetsUnread()
  @Replies(schemas.written, 'Creates or replaces one.')
  put(
    @Acting() actor: Actor,
    @Param() { tenant, name }: Place,
    @Body() { value }: SecretBody,
    @Headers('if-match') match?: string,
    @Headers('if-none-match') noneMatch?: string,
  ): Promise<Written> {
    return this.resources.write(
      'put',
      actor,
      ['tenants', tenant, 'secrets', name],
      value,
      match ?? '*',
      noneMatch,
    );
  }

  @Delete(':name')
  @Writes()
  @Replies(removalSchema, 'Removes one.')
  remove(
    @Acting() actor: Actor,
    @Param() { tenant, name }: Place,
    @Query() query: RemovalQuery,
    @Headers('if-match') match?: string,
  ): Promise<Removal> {
    return this.resources.remove(actor, ['tenants', tenant, 'secrets', name], match, query);
  }
}
