import type { ServiceDefinition } from '#service';
import { PolicyModule } from './policy.module.ts';
import { policySchema } from './policy.schema.ts';
import { SecretRotator } from './secrets/secret-rotator.ts';
import { Vault } from './secrets/vault.ts';

export { deriveKeys, dropStoredHostFlag, prepareInstallation } from './bootstrap.ts';
export { Vault };

export const policyService: ServiceDefinition = {
  name: 'policy',
  module: PolicyModule,
  schemas: [policySchema],
  ciphers: Vault,
  workers: [SecretRotator],
};
