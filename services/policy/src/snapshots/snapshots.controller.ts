import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  Policy,
  type Credentials,
  type CredentialsRequest,
  type Revisions,
  type RevisionsRequest,
  type SecretSearch,
  type SecretSpans,
  type SecretsReply,
  type SnapshotReply,
  type TenantReference,
} from '#contracts';
import { Snapshots } from './snapshots.ts';

@Controller()
export class SnapshotsController {
  constructor(private readonly snapshots: Snapshots) {}

  @Handles(Policy.getRevisions)
  revisions({ since }: RevisionsRequest): Promise<Revisions> {
    return this.snapshots.revisions(since);
  }

  @Handles(Policy.getSnapshot)
  async snapshot({ tenant }: TenantReference): Promise<SnapshotReply> {
    return { snapshot: await this.snapshots.snapshot(tenant) };
  }

  @Handles(Policy.getSecrets)
  secrets({ tenant }: TenantReference): Promise<SecretsReply> {
    return this.snapshots.secrets(tenant);
  }

  @Handles(Policy.findSecrets)
  findSecrets(search: SecretSearch): Promise<SecretSpans> {
    return this.snapshots.findSecrets(search);
  }

  @Handles(Policy.getCredentials)
  credentials(request: CredentialsRequest): Promise<Credentials> {
    return this.snapshots.credentials(request);
  }
}
