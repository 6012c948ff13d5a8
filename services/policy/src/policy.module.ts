import { Module } from '@nestjs/common';
import { Bus } from '#bus';
import { Clock } from '#concurrency';
import { Database, EventStore } from '#event-store';
import { provide, ServiceSettings } from '#service';
import { ConfigStore } from './configuration/config-store.ts';
import { Editor } from './configuration/editor.ts';
import { FilesController } from './configuration/files.controller.ts';
import { Files } from './configuration/files.ts';
import { History } from './configuration/history.ts';
import { ResourceEditor } from './configuration/resource-editor.ts';
import { ResourcesController } from './configuration/resources.controller.ts';
import { SandboxFlag } from './configuration/sandbox-flag.ts';
import { ErasureController } from './erasure/erasure.controller.ts';
import { KeyRing } from './keys/key-ring.ts';
import { KeysController } from './keys/keys.controller.ts';
import { AccessRequestsController } from './mcp-access/access-requests.controller.ts';
import { AccessRequests } from './mcp-access/access-requests.ts';
import { RemovalClaims } from './removals/removal-claims.ts';
import { RemovalsController } from './removals/removals.controller.ts';
import { CredentialStore } from './secrets/credential-store.ts';
import { SecretFiles } from './secrets/secret-files.ts';
import { SecretRotator } from './secrets/secret-rotator.ts';
import { SecretsController } from './secrets/secrets.controller.ts';
import { Vault } from './secrets/vault.ts';
import { SnapshotsController } from './snapshots/snapshots.controller.ts';
import { Snapshots } from './snapshots/snapshots.ts';

@Module({
  controllers: [
    SnapshotsController,
    FilesController,
    ResourcesController,
    KeysController,
    SecretsController,
    AccessRequestsController,
    ErasureController,
    RemovalsController,
  ],
  providers: [
    provide(Vault, [Database, ServiceSettings], (database, settings) =>
      Vault.open(database, settings.encryptionKeys),
    ),
    provide(ConfigStore, [Database, EventStore, Vault, Bus]),
    provide(SandboxFlag, [ServiceSettings], ({ env }) => new SandboxFlag(env.TOOLPLANE_UP_SANDBOX)),
    provide(
      SecretFiles,
      [Vault, ServiceSettings],
      (vault, { env }) => new SecretFiles(vault, env.TOOLPLANE_SECRET_FILES_DIR),
    ),
    provide(Editor, [ConfigStore, SandboxFlag, SecretFiles]),
    provide(SecretRotator, [ConfigStore, Editor, SecretFiles]),
    provide(Files, [ConfigStore, Editor]),
    provide(History, [ConfigStore, Editor]),
    provide(ResourceEditor, [ConfigStore, Editor]),
    provide(AccessRequests, [ConfigStore, Editor, Clock]),
    provide(RemovalClaims, [Database, Vault]),
    provide(KeyRing, [ConfigStore]),
    provide(CredentialStore, [ConfigStore]),
    provide(Snapshots, [ConfigStore, CredentialStore, SandboxFlag]),
  ],
})
export class PolicyModule {}
