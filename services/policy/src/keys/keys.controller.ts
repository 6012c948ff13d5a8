import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  Keys,
  type AdminDone,
  type CreatedKey,
  type KeyInfo,
  type KeyPage,
  type KeyReference,
  type KeyRegistration,
  type KeyRequest,
  type KeyUseReport,
  type ReusedNames,
  type ReusedNamesRequest,
  type ScopePageRequest,
} from '#contracts';
import { KeyRing } from './key-ring.ts';

@Controller()
export class KeysController {
  constructor(private readonly keys: KeyRing) {}

  @Handles(Keys.create)
  create(request: KeyRequest): Promise<CreatedKey> {
    return this.keys.create(request);
  }

  @Handles(Keys.register)
  async register(request: KeyRegistration): Promise<AdminDone> {
    await this.keys.register(request);
    return {};
  }

  @Handles(Keys.noteUses)
  async noteUses(report: KeyUseReport): Promise<AdminDone> {
    await this.keys.noteUses(report);
    return {};
  }

  @Handles(Keys.listReusedNames)
  listReusedNames(request: ReusedNamesRequest): Promise<ReusedNames> {
    return this.keys.listReusedNames(request);
  }

  @Handles(Keys.list)
  list(request: ScopePageRequest): Promise<KeyPage> {
    return this.keys.list(request);
  }

  @Handles(Keys.revoke)
  revoke(request: KeyReference): Promise<KeyInfo> {
    return this.keys.revoke(request);
  }
}
