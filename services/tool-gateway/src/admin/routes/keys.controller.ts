import { Body, Delete, Get, Header, Param, Post, Query } from '@nestjs/common';
import {
  type Actor,
  type CreatedKey,
  createdKeyShape,
  type KeyInfo,
  keyInfoShape,
  type KeyPage,
  keyPageShape,
  Keys,
} from '#contracts';
import { Acting, AdminController, PageQuery, PolicyClient, Replies } from '../kit/index.ts';
import { KeyBody } from './bodies.dto.ts';

@AdminController('tenants/:tenant/keys')
export class KeysController {
  constructor(private readonly policy: PolicyClient) {}

  @Get()
  @Replies(keyPageShape, 'Lists keys, revoked ones too.')
  list(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Query() { page_token, page_size }: PageQuery,
  ): Promise<KeyPage> {
    return this.policy.ask(Keys.list, { actor, tenant, page_token, page_size });
  }

  @Post()
  @Header('cache-control', 'no-store')
  @Replies(createdKeyShape, 'Creates a key, which is shown only in this reply.')
  create(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Body() { name, kind = 'agent', agent_ids }: KeyBody,
  ): Promise<CreatedKey> {
    return this.policy.change(Keys.create, { actor, tenant, name, kind, agent_ids });
  }

  @Delete(':id')
  @Replies(keyInfoShape, 'Revokes a key, and with it work that has not started.')
  revoke(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Param('id') id: string,
  ): Promise<KeyInfo> {
    return this.policy.change(Keys.revoke, { actor, tenant, id });
  }
}
