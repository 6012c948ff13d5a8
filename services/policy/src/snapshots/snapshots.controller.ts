import { Controller } from '@nestjs/common';
import { type EnvelopeHandler, Handles, HandlesUnread, readRequest } from '#bus';
import {
  Policy,
  type Credentials,
  type CredentialsRequest,
  type Revisions,
  type RevisionsRequest,
  type SecretSearch,
  type SecretSpans,
  type SecretsReply,
  type SignInSecrets,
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

  @Handles(Policy.getMcpSecrets)
  mcpSecrets({ tenant }: TenantReference): Promise<SecretsReply> {
    return this.snapshots.secretsIn(tenant, 'mcp_servers');
  }

  @Handles(Policy.getProviderSecrets)
  async providerSecrets({ tenant }: TenantReference): Promise<SecretsReply> {
    return { ...(await this.snapshots.secretsIn(tenant, 'secrets')), data_key: '' };
  }

  @Handles(Policy.getDataKey)
  async dataKey({ tenant }: TenantReference): Promise<SecretsReply> {
    return { values: {}, scrub_values: [], data_key: await this.snapshots.dataKey(tenant) };
  }

  @Handles(Policy.findStoredSecrets)
  findStoredSecrets(search: SecretSearch): Promise<SecretSpans> {
    return this.snapshots.findStoredSecrets(search);
  }

  @Handles(Policy.findSecrets)
  findSecrets(search: SecretSearch): Promise<SecretSpans> {
    return this.snapshots.findSecrets(search);
  }

  @Handles(Policy.getSignInSecrets)
  signInSecrets(): Promise<SignInSecrets> {
    return this.snapshots.signInSecrets();
  }

  /** The mcp-manager of the release before asks here too. No other service can read its inbox. */
  @HandlesUnread([Policy.getCredentials])
  credentials(): EnvelopeHandler {
    return (envelope) => {
      const isForMcp = envelope.inbox?.startsWith('_INBOX.mcp-manager.');
      const sections = isForMcp ? ['mcp_servers'] : ['secure_cli', 'custom_tools'];
      return this.snapshots.credentials(readRequest(Policy.getCredentials, envelope), sections);
    };
  }

  @Handles(Policy.getMcpCredentials)
  mcpCredentials(request: CredentialsRequest): Promise<Credentials> {
    return this.snapshots.credentials(request, ['mcp_servers']);
  }
}
