import type { Migration } from '#event-store';

export const createMcpTables: Migration = {
  name: 'CreateMcpTables',
  at: '2026-12-25T07:30:00Z',
  sql: `
    -- The gateway's own copy of what mcp-manager has announced.
    CREATE TABLE gateway.mcp_tools (
      tenant text NOT NULL,
      server text NOT NULL,
      tool text NOT NULL,
      -- Of the event that wrote the row, so that a late one cannot undo a newer one.
      version int NOT NULL,
      -- JSON as text. Null once the tool is withdrawn.
      announced text,
      PRIMARY KEY (tenant, server, tool)
    );

    CREATE TABLE gateway.mcp_found_tools (
      -- A keyed digest of tenant, agent, user and session.
      finder text PRIMARY KEY,
      names text[] NOT NULL,
      at timestamptz NOT NULL DEFAULT now()
    );
    CREATE INDEX ON gateway.mcp_found_tools (at);`,
};
