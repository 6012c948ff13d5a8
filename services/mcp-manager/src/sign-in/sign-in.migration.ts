import type { Migration } from '#event-store';

export const createSignIns: Migration = {
  name: 'CreateSignIns',
  at: '2026-12-31T12:00:00Z',
  sql: `
    CREATE TABLE mcp.sign_ins (
      tenant text NOT NULL,
      server text NOT NULL,
      person text NOT NULL,
      id uuid NOT NULL,
      binding text NOT NULL,
      sealed text NOT NULL,
      signed_in_at timestamptz NOT NULL,
      renewing_until timestamptz,
      PRIMARY KEY (tenant, server, person)
    );
    CREATE TABLE mcp.sign_in_links (
      id text PRIMARY KEY,
      tenant text NOT NULL,
      server text NOT NULL,
      person text NOT NULL,
      is_used boolean NOT NULL,
      state text UNIQUE,
      sealed text NOT NULL,
      expires_at timestamptz NOT NULL
    );
    CREATE INDEX ON mcp.sign_in_links (tenant, person);
    CREATE TABLE mcp.client_issuers (
      tenant text NOT NULL,
      binding text NOT NULL,
      issuer text NOT NULL,
      PRIMARY KEY (tenant, binding)
    );`,
};
