import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  type Done,
  type FinishedRemoval,
  type Removal,
  type RemovalClaim,
  type RemovalClaimant,
  Removals,
  type SecretsReply,
} from '#contracts';
import { RemovalClaims } from './removal-claims.ts';

@Controller()
export class RemovalsController {
  constructor(private readonly claims: RemovalClaims) {}

  @Handles(Removals.claim)
  claim(claimant: RemovalClaimant): Promise<RemovalClaim> {
    return this.claims.claim(claimant);
  }

  @Handles(Removals.getRemovedKey)
  async removedKey({ revision }: Removal): Promise<SecretsReply> {
    return { values: {}, scrub_values: [], data_key: await this.claims.dataKeyOf(revision) };
  }

  @Handles(Removals.finish)
  async finish(finished: FinishedRemoval): Promise<Done> {
    await this.claims.finish(finished);
    return {};
  }
}
