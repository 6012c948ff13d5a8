import { Module } from '@nestjs/common';
import { Responder } from '#bus';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { Database, EventStore } from '#event-store';
import { provide, provideToolHost, ServiceSettings } from '#service';
import { BridgeRunner } from './calls/bridge-runner.ts';
import { CatalogueStore } from './catalogue/catalogue-store.ts';
import { Holders } from './scopes/holders.ts';
import { OwnedConnections } from './scopes/owned-connections.ts';
import { OwnerRecords } from './scopes/owner-records.ts';
import { Visits } from './scopes/visits.ts';
import { ServerAdmin } from './servers/server-admin.ts';
import { ServerPool } from './servers/server-pool.ts';
import { ServersController } from './servers/servers.controller.ts';
import { LINK_TIMING } from './upstream/link-timing.ts';

const PROCESS_COUNT_MAX = 64;

@Module({
  controllers: [ServersController],
  providers: [
    provide(CatalogueStore, [Database, EventStore]),
    provide(Holders, [Database, Responder], (database, { id }) => new Holders(database, id)),
    provide(
      Visits,
      [Database, ServiceSettings],
      (database, settings) => new Visits(database, settings.workspaceRoot),
    ),
    provide(OwnedConnections, [Holders, Clock, ServiceSettings], (holders, clock, settings) => {
      const processCountMax = settings.wholeNumber(
        'TOOLPLANE_MCP_PROCESSES_MAX',
        PROCESS_COUNT_MAX,
      );
      return new OwnedConnections(holders, clock, processCountMax);
    }),
    provide(OwnerRecords, [ConfigCache, Holders, Visits, OwnedConnections]),
    provide(
      ServerPool,
      [ConfigCache, CatalogueStore, Holders, OwnedConnections, ServiceSettings],
      (configCache, store, holders, owned, { workspaceRoot }) =>
        new ServerPool({ configCache, store, holders, owned, workspaceRoot, timing: LINK_TIMING }),
    ),
    provide(ServerAdmin, [ConfigCache, ServerPool, CatalogueStore]),
    provideToolHost([ServerPool, Visits], (pool, visits) => [new BridgeRunner(pool, visits)]),
  ],
})
export class McpModule {}
