import { LessThan } from 'typeorm';
import type { Bus } from '#bus';
import { McpNotices, type McpToolsAnnounced } from '#contracts';
import { type CloudEvent, type Database, EventConsumer, type Transaction } from '#event-store';
import { McpToolRow } from '../mcp.entity.ts';

/** Keeps a copy of mcp-manager's tools, so that the gateway knows them while that service is down. */
export class AnnouncementsConsumer extends EventConsumer<McpToolsAnnounced> {
  constructor(database: Database, bus: Bus) {
    super(database, bus, {
      name: 'gateway-mcp-tools',
      schema: 'gateway',
      streamType: 'mcp_server',
      async handle(tx, event) {
        if (event.type === 'toolplane.mcp_server.tools_announced') await save(tx, event);
        else if (event.type === 'toolplane.mcp_server.forgotten') await forget(tx, event);
        else return;
        tx.afterCommit(() => bus.notify(McpNotices.noteTools, { tenant: event.tenant }));
      },
    });
  }
}

async function save(
  tx: Transaction,
  { tenant, subject: server, streamversion, data: { tools } }: CloudEvent<McpToolsAnnounced>,
): Promise<void> {
  // What a held tool proposes is for an administrator to read, and never for a model.
  const texts = tools.map((tool) =>
    tool.status === 'withdrawn' ? null : JSON.stringify({ ...tool, proposed: undefined }),
  );
  await tx.query(
    `INSERT INTO gateway.mcp_tools AS known
     SELECT $1, $2, tool, $3, announced FROM unnest($4::text[], $5::text[]) AS news(tool, announced)
     ON CONFLICT (tenant, server, tool) DO UPDATE
       SET version = excluded.version, announced = excluded.announced
       WHERE known.version < excluded.version`,
    [tenant, server, streamversion, tools.map(({ tool }) => tool), texts],
  );
}

async function forget(
  tx: Transaction,
  { tenant, subject, streamversion }: CloudEvent,
): Promise<void> {
  await tx
    .repository(McpToolRow)
    .update(
      { tenant, server: subject, version: LessThan(streamversion) },
      { version: streamversion, announced: null },
    );
}
