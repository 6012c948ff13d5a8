import { Not } from 'typeorm';
import { type McpAcceptRequest, type McpTool, unwrap } from '#contracts';
import type { Database, EventStore, Projection } from '#event-store';
import { log } from '#telemetry';
import {
  type Catalogue,
  type CatalogueCommand,
  catalogueDecider,
  catalogueOf,
  type Listing,
} from './catalogue.decider.ts';
import { CatalogueRow } from './catalogue.entity.ts';

export const catalogueProjection: Projection<Catalogue> = {
  decider: catalogueDecider,
  tables: ['mcp.catalogues'],
  async save(tx, { tenant, id }, catalogue) {
    const catalogues = tx.repository(CatalogueRow);
    await catalogues.delete({ tenant, server: id });
    if (catalogue.size === 0) return;
    const tools = [...catalogue.values()];
    const names = tools.map(({ name }) => name);
    await catalogues.insert({ tenant, server: id, names, tools: JSON.stringify(tools) });
  },
};

/** What every replica agrees each server's tools to be. */
export class CatalogueStore {
  constructor(
    private readonly database: Database,
    private readonly events: EventStore,
  ) {}

  async read(tenant: string, server: string): Promise<Catalogue> {
    const row = await this.database.repository(CatalogueRow).findOneBy({ tenant, server });
    return catalogueOf(JSON.parse(row?.tools ?? '[]') as McpTool[]);
  }

  async servers(tenant: string): Promise<string[]> {
    const rows = await this.database
      .repository(CatalogueRow)
      .find({ select: { server: true }, where: { tenant } });
    return rows.map(({ server }) => server);
  }

  async report(tenant: string, listing: Listing): Promise<Catalogue> {
    const { server } = listing;
    const command: CatalogueCommand = { type: 'report', ...listing, otherServersNames: [] };
    const known = await this.read(tenant, server);
    // Nearly every listing brings no news, and then needs no lock and no history.
    if (unwrap(catalogueDecider.decide(command, known)).length === 0) return known;

    const { state, events } = await this.database.transaction(async (tx) => {
      await tx.lock(`mcp names/${tenant}`);
      const others = await tx
        .repository(CatalogueRow)
        .find({ select: { server: true, names: true }, where: { tenant, server: Not(server) } });
      const named = { ...command, otherServersNames: others.flatMap(({ names }) => names) };
      return unwrap(await this.events.execute(tx, catalogueDecider, { tenant, id: server }, named));
    });
    for (const { type, data } of events) {
      if (type === 'tool_changed') log.warn({ tenant, server, ...data }, 'An MCP tool has changed');
    }
    return state;
  }

  /** Returns the server's own names of the tools that were accepted. */
  async accept({ tenant, server, ...change }: McpAcceptRequest): Promise<string[]> {
    const { events } = await this.database.transaction(async (tx) => {
      const command = { type: 'accept', ...change } as const;
      return unwrap(
        await this.events.execute(tx, catalogueDecider, { tenant, id: server }, command),
      );
    });
    return events.flatMap(({ type, data }) => (type === 'change_accepted' ? [data.tool] : []));
  }

  async forget(tenant: string, server: string): Promise<void> {
    await this.database.transaction((tx) =>
      this.events.execute(tx, catalogueDecider, { tenant, id: server }, { type: 'forget' }),
    );
  }
}
