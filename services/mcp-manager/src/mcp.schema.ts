import type { Schema } from '#event-store';
import { catalogueDecider } from './catalogue/catalogue.decider.ts';
import { catalogueProjection } from './catalogue/catalogue-store.ts';
import { CatalogueRow } from './catalogue/catalogue.entity.ts';
import { HolderRow, VisitRow } from './scopes/scopes.entity.ts';
import { ClientIssuerRow, LinkRow, SignInRow } from './sign-in/sign-in.entity.ts';
import { createSignIns } from './sign-in/sign-in.migration.ts';

export const mcpSchema: Schema = {
  name: 'mcp',
  events: { streamTypes: [catalogueDecider.streamType], projections: [catalogueProjection] },
  entities: [CatalogueRow, HolderRow, VisitRow, SignInRow, LinkRow, ClientIssuerRow],
  migrations: [
    {
      name: 'CreateCatalogues',
      at: '2026-12-25T07:00:00Z',
      sql: `
        CREATE TABLE mcp.catalogues (
          tenant text NOT NULL,
          server text NOT NULL,
          names text[] NOT NULL,
          -- JSON as text, since jsonb would refuse a NUL in a description.
          tools text NOT NULL,
          PRIMARY KEY (tenant, server)
        );`,
    },
    {
      name: 'CreateOwners',
      at: '2026-12-31T09:00:00Z',
      sql: `
        CREATE TABLE mcp.holders (
          owner text PRIMARY KEY,
          tenant text NOT NULL,
          holder text NOT NULL,
          -- JSON: the tools that this connection has and the tenant's has not.
          tools text,
          is_erased boolean NOT NULL DEFAULT false,
          seen_at timestamptz NOT NULL DEFAULT now()
        );
        CREATE INDEX ON mcp.holders (tenant) WHERE tools IS NOT NULL;
        CREATE TABLE mcp.visits (
          owner text PRIMARY KEY,
          tenant text NOT NULL,
          life uuid NOT NULL,
          at timestamptz NOT NULL DEFAULT now()
        );
        CREATE INDEX ON mcp.visits (at);`,
    },
    createSignIns,
  ],
};
