import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  type Done,
  type FinishedRemoval,
  type RemovalClaim,
  type RemovalClaimant,
  Removals,
} from '#contracts';
import { RemovalClaims } from './removal-claims.ts';

@Controller()
export class RemovalsController {
  constructor(private readonly claims: RemovalClaims) {}

  @Handles(Removals.claim)
  claim(claimant: RemovalClaimant): Promise<RemovalClaim> {
    return this.claims.claim(claimant);
  }

  @Handles(Removals.finish)
  async finish(finished: FinishedRemoval): Promise<Done> {
    await this.claims.finish(finished);
    return {};
  }
}
