import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import { PolicyErasure, type PolicyErasureReply, type PolicyErasureRequest } from '#contracts';
import { requireTenant } from '../access/actor.ts';
import { ConfigStore } from '../configuration/config-store.ts';
import { KeyRing } from '../keys/key-ring.ts';
import { AccessRequests } from '../mcp-access/access-requests.ts';
import { CredentialStore } from '../secrets/credential-store.ts';

@Controller()
export class ErasureController {
  constructor(
    private readonly store: ConfigStore,
    private readonly credentials: CredentialStore,
    private readonly requests: AccessRequests,
    private readonly keys: KeyRing,
  ) {}

  @Handles(PolicyErasure.eraseUser)
  erase({ actor, tenant, user_id }: PolicyErasureRequest): Promise<PolicyErasureReply> {
    requireTenant(actor, tenant);
    return this.store.exclusively(async (tx) => {
      await this.keys.eraseUser(tx, actor, tenant, user_id);
      return {
        credentials: await this.credentials.erase(tx, tenant, user_id),
        access_requests: await this.requests.countOf(tx, tenant, user_id),
        payloads: await this.store.events.erase(tx, tenant, user_id),
      };
    });
  }
}
