import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  Admin,
  UserCredentials,
  type AdminDone,
  type RekeyReport,
  type ScopeRequest,
  type UserCredentialInfo,
  type UserCredentialListRequest,
  type UserCredentialPage,
  type UserCredentialWrite,
} from '#contracts';
import { requireMaster } from '../access/actor.ts';
import { CredentialStore } from './credential-store.ts';
import { Vault } from './vault.ts';

@Controller()
export class SecretsController {
  constructor(
    private readonly credentials: CredentialStore,
    private readonly vault: Vault,
  ) {}

  @Handles(Admin.rekey)
  rekey(request: ScopeRequest): Promise<RekeyReport> {
    requireMaster(request.actor, 'rekey');
    return this.vault.rekey();
  }

  @Handles(UserCredentials.set)
  set(request: UserCredentialWrite): Promise<UserCredentialInfo> {
    return this.credentials.set(request);
  }

  @Handles(UserCredentials.list)
  list(request: UserCredentialListRequest): Promise<UserCredentialPage> {
    return this.credentials.list(request);
  }

  @Handles(UserCredentials.remove)
  async remove(request: UserCredentialWrite): Promise<AdminDone> {
    await this.credentials.remove(request);
    return {};
  }
}
