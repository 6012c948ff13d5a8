import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  type Done,
  type FinishedRemoval,
  type RemovalClaim,
  type RemovalClaimant,
  Removals,
} from '#contracts';
import { RemovalDesk } from './removal-desk.ts';

@Controller()
export class RemovalsController {
  constructor(private readonly desk: RemovalDesk) {}

  @Handles(Removals.claim)
  claim(claimant: RemovalClaimant): Promise<RemovalClaim> {
    return this.desk.claim(claimant);
  }

  @Handles(Removals.finish)
  async finish(finished: FinishedRemoval): Promise<Done> {
    await this.desk.finish(finished);
    return {};
  }
}
