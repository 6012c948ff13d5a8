import { Body, Get, Param, Post, Query } from '@nestjs/common';
import { ConfigCache } from '#config-cache';
import {
  type Actor,
  type Erasure,
  type ErasurePage,
  erasurePageShape,
  erasureShape,
} from '#contracts';
import { Database } from '#event-store';
import { listErasures } from '#journal';
import { Acting, AdminController, PageQuery, Replies } from '../kit/index.ts';
import { ErasureBody } from './erasure.dto.ts';
import { UserEraser } from './user-eraser.ts';

@AdminController('tenants/:tenant/erasures')
export class ErasureController {
  constructor(
    private readonly eraser: UserEraser,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  @Post()
  @Replies(erasureShape, "Erases one person's data in every service. It may be repeated.")
  erase(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Body() { user_id }: ErasureBody,
  ): Promise<Erasure> {
    return this.eraser.erase(actor, tenant, user_id);
  }

  @Get()
  @Replies(erasurePageShape, 'Past erasures, newest first. They do not name the person.')
  async list(@Param('tenant') tenant: string, @Query() query: PageQuery): Promise<ErasurePage> {
    await this.config.snapshot(tenant);
    return listErasures(this.database, tenant, query);
  }
}
