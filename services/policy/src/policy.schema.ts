import type { Schema } from '#event-store';
import { appliedFileMigration } from './configuration/applied-file.ts';
import { scopeProjection } from './configuration/scope.projection.ts';
import {
  accessRequestProjection,
  accessRequestsMigration,
} from './mcp-access/access-request.projection.ts';
import { removalsMigration } from './removals/removals.migration.ts';
import { removedAgentsMigration } from './removals/removed-agents.ts';
import { InstallationRow, OriginsRow, ScopeRow } from './configuration/configuration.entity.ts';
import { keyTermsMigration } from './keys/key-terms.migration.ts';
import { KeyRow } from './keys/key.entity.ts';
import { AccessRequestRow } from './mcp-access/access-request.entity.ts';
import { RemovalPartRow, RemovalRow, RemovedAgentRow } from './removals/removals.entity.ts';
import { SecretRow } from './secrets/secret.entity.ts';

const TABLES_SQL = `
  CREATE TABLE policy.installation (
    single boolean PRIMARY KEY DEFAULT true CHECK (single),
    revision int NOT NULL DEFAULT 0,
    applied_digest text
  );
  INSERT INTO policy.installation DEFAULT VALUES;

  CREATE TABLE policy.scopes (
    scope text COLLATE "C" PRIMARY KEY,
    revision int NOT NULL,
    document json NOT NULL,
    suspended boolean NOT NULL
  );
  CREATE INDEX ON policy.scopes (revision);
  CREATE TABLE policy.origins (scope text PRIMARY KEY, origins json NOT NULL);

  CREATE TABLE policy.secrets (
    scope text COLLATE "C",
    path text COLLATE "C",
    sealed text NOT NULL,
    PRIMARY KEY (scope, path)
  );

  CREATE TABLE policy.keys (
    id text COLLATE "C" PRIMARY KEY,
    tenant text NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    agent_ids text[] NOT NULL,
    hash text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    created_by text NOT NULL,
    revoked_at timestamptz
  );
  CREATE INDEX ON policy.keys (tenant, id);

  CREATE INDEX events_by_revision ON policy.events (((data::jsonb ->> 'revision')::int), tenant);`;

export const policySchema: Schema = {
  name: 'policy',
  migrations: [
    { name: 'PolicyTables', at: '2026-12-25T07:00:00Z', sql: TABLES_SQL },
    accessRequestsMigration,
    removalsMigration,
    appliedFileMigration,
    removedAgentsMigration,
    keyTermsMigration,
  ],
  entities: [
    InstallationRow,
    ScopeRow,
    OriginsRow,
    SecretRow,
    KeyRow,
    AccessRequestRow,
    RemovalRow,
    RemovalPartRow,
    RemovedAgentRow,
  ],
  events: {
    streamTypes: ['config', 'mcp_access'],
    projections: [scopeProjection, accessRequestProjection],
  },
};
