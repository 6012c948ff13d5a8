import { Module } from '@nestjs/common';
import { ConfigCache } from '#config-cache';
import { Database, EventStore } from '#event-store';
import { provide, provideToolHost } from '#service';
import { BridgeRunner } from './calls/bridge.runner.ts';
import { CatalogueStore } from './catalogue/catalogue.store.ts';
import { ServerAdmin } from './servers/server.admin.ts';
import { ServerPool } from './servers/server.pool.ts';
import { ServersController } from './servers/servers.controller.ts';
import { LINK_TIMING } from './upstream/link-timing.ts';

@Module({
  controllers: [ServersController],
  providers: [
    provide(CatalogueStore, [Database, EventStore]),
    provide(
      ServerPool,
      [ConfigCache, CatalogueStore],
      (config, store) => new ServerPool(config, store, LINK_TIMING),
    ),
    provide(ServerAdmin, [ConfigCache, ServerPool, CatalogueStore]),
    provideToolHost([ServerPool], (pool) => [new BridgeRunner(pool)]),
  ],
})
export class McpModule {}
