import type { SnapshotMessage } from '#contracts';
import {
  platformSchema,
  tenantSchema,
  type PlatformConfig,
  type PlatformInput,
  type TenantConfig,
  type TenantInput,
} from '../schema/installation.schema.ts';
import type { KeyRecord } from './api-key.ts';

/** Never mutated, so it can key a WeakMap. */
export interface Snapshot extends SnapshotMessage {
  platform: PlatformConfig;
  config: TenantConfig;
  keys: KeyRecord[];
}

type SnapshotParts = Partial<Omit<Snapshot, 'platform' | 'config'>> & {
  platform?: PlatformInput;
  config?: TenantInput;
};

/** Fills in every default. Throws on a document that the schema refuses. */
export function makeSnapshot(parts: SnapshotParts = {}): Snapshot {
  return {
    tenant: parts.tenant ?? 'default',
    revision: parts.revision ?? 1,
    platform: platformSchema.parse(parts.platform ?? {}),
    config: tenantSchema.parse(parts.config ?? {}),
    keys: parts.keys ?? [],
    naming_key: parts.naming_key ?? '',
    namesakes: parts.namesakes ?? {},
  };
}
