import { Controller } from '@nestjs/common';
import { ConfigCache } from '#config-cache';
import {
  type Erasure,
  type ErasureInput,
  type ErasurePage,
  Erasures,
  type PageInput,
} from '#contracts';
import { Database } from '#event-store';
import { listErasures } from '#journal';
import { Serves } from '../../front-ends/serves.decorator.ts';
import { UserEraser } from './user-eraser.ts';

@Controller()
export class ErasureController {
  constructor(
    private readonly eraser: UserEraser,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  @Serves(Erasures.erase)
  erase({ actor, tenant, user_id }: ErasureInput): Promise<Erasure> {
    return this.eraser.erase(actor, tenant, user_id);
  }

  @Serves(Erasures.list)
  async list({ tenant, ...page }: PageInput): Promise<ErasurePage> {
    await this.config.snapshot(tenant);
    return listErasures(this.database, tenant, page);
  }
}
