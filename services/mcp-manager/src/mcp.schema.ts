import type { Schema } from '#event-store';
import { catalogueDecider } from './catalogue/catalogue.decider.ts';
import { catalogueProjection } from './catalogue/catalogue.store.ts';

export const mcpSchema: Schema = {
  name: 'mcp',
  events: { streamTypes: [catalogueDecider.streamType], projections: [catalogueProjection] },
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
  ],
};
