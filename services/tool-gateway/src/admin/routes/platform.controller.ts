import { Body, Get, Headers, Patch, Put } from '@nestjs/common';
import type { Actor, Resource } from '#contracts';
import { Acting, AdminController, Admits, Replies } from '../kit/index.ts';
import { ResourceClient, type Written } from './resource-client.ts';
import { resourceSchemas, Writes } from './resource.dto.ts';

const schemas = resourceSchemas('Platform', []);

@Admits('master')
@AdminController('platform')
export class PlatformController {
  constructor(private readonly resources: ResourceClient) {}

  @Get()
  @Replies(schemas.read, 'Reads all that is outside `tenants`. Master only.')
  get(@Acting() actor: Actor): Promise<Resource> {
    return this.resources.read(actor, []);
  }

  @Put()
  @Writes(schemas.value)
  @Replies(schemas.written, 'Replaces it. Master only.')
  put(
    @Acting() actor: Actor,
    @Body() value: unknown,
    @Headers('if-match') match?: string,
  ): Promise<Written> {
    return this.resources.write('put', actor, [], value, match);
  }

  @Patch()
  @Writes('patch')
  @Replies(schemas.written, 'Changes part of it. Master only.')
  patch(
    @Acting() actor: Actor,
    @Body() value: unknown,
    @Headers('if-match') match?: string,
  ): Promise<Written> {
    return this.resources.write('patch', actor, [], value, match);
  }
}
