import { Body, Delete, Get, Headers, Param, Patch, Put, Query, type Type } from '@nestjs/common';
import type { Actor, Resource, ResourcePage } from '#contracts';
import { Acting, AdminController, Admits, PageQuery, Replies } from '../kit/index.ts';
import { RemovalQuery } from './queries.dto.ts';
import { type Removal, ResourceClient, type Written } from './resource-client.ts';
import { removalSchema, resourceSchemas, Writes } from './resource.dto.ts';
import { itemPath, type ResourceRoute, type RouteValues, sectionPath } from './resources.ts';

export function resourceController(route: ResourceRoute): Type {
  const { name, collection, item } = route;
  const schemas = resourceSchemas(name, itemPath(route, {}));

  @Admits(collection.startsWith('tenants/') ? 'admin' : 'master')
  @AdminController(collection)
  class ResourceController {
    constructor(private readonly resources: ResourceClient) {}

    @Get()
    @Replies(schemas.page, 'Lists them, sorted by name.')
    list(
      @Acting() actor: Actor,
      @Param() at: RouteValues,
      @Query() page: PageQuery,
    ): Promise<ResourcePage> {
      return this.resources.list(actor, sectionPath(route, at), page);
    }

    @Get(item)
    @Replies(schemas.read, 'Reads one, with its version. Secrets are masked.')
    get(@Acting() actor: Actor, @Param() at: RouteValues): Promise<Resource> {
      return this.resources.read(actor, itemPath(route, at));
    }

    @Put(item)
    @Writes(schemas.value)
    @Replies(schemas.written, 'Creates or replaces one.')
    put(
      @Acting() actor: Actor,
      @Param() at: RouteValues,
      @Body() value: unknown,
      @Headers('if-match') match?: string,
    ): Promise<Written> {
      return this.resources.write('put', actor, itemPath(route, at), value, match);
    }

    @Patch(item)
    @Writes('patch')
    @Replies(schemas.written, 'Changes part of one.')
    patch(
      @Acting() actor: Actor,
      @Param() at: RouteValues,
      @Body() value: unknown,
      @Headers('if-match') match?: string,
    ): Promise<Written> {
      return this.resources.write('patch', actor, itemPath(route, at), value, match);
    }

    @Delete(item)
    @Writes()
    @Replies(removalSchema, 'Removes one.')
    remove(
      @Acting() actor: Actor,
      @Param() at: RouteValues,
      @Query() query: RemovalQuery,
      @Headers('if-match') match?: string,
    ): Promise<Removal> {
      return this.resources.remove(actor, itemPath(route, at), match, query);
    }
  }
  return Object.defineProperty(ResourceController, 'name', { value: `${name}Controller` });
}
