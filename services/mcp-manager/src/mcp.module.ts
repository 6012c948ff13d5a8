import { Module } from '@nestjs/common';
import { Bus, Responder } from '#bus';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { Database, EventStore } from '#event-store';
import { LandlockSandbox } from '#sandbox';
import { provide, provideToolHost, ServiceSettings } from '#service';
import { CallerSigner } from './caller/caller-tokens.ts';
import { BridgeRunner } from './calls/bridge-runner.ts';
import { CatalogueStore } from './catalogue/catalogue-store.ts';
import { Holders } from './scopes/holders.ts';
import { OwnedConnections } from './scopes/owned-connections.ts';
import { OwnerRecords } from './scopes/owner-records.ts';
import { Visits } from './scopes/visits.ts';
import { ServerAdmin } from './servers/server-admin.ts';
import { ServerPool } from './servers/server-pool.ts';
import { ServersController } from './servers/servers.controller.ts';
import { SignInFlow } from './sign-in/sign-in-flow.ts';
import { SignInLinks } from './sign-in/sign-in-links.ts';
import { SignInRecords } from './sign-in/sign-in-records.ts';
import { SignInStore } from './sign-in/sign-in-store.ts';
import { SignInsController } from './sign-in/sign-ins.controller.ts';
import { TenantSignOut } from './sign-in/tenant-sign-out.ts';
import { LINK_TIMING } from './upstream/link-timing.ts';

const PROCESS_COUNT_MAX = 64;

@Module({
  controllers: [ServersController, SignInsController],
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
    provide(CallerSigner, [ConfigCache, Bus, Clock]),
    provide(SignInStore, [Database, ConfigCache, Clock]),
    provide(SignInLinks, [Database, ConfigCache, Bus, Clock]),
    provide(SignInRecords, [Database, ConfigCache, SignInStore, SignInLinks]),
    provide(SignInFlow, [Database, ConfigCache, ServerPool, SignInLinks, SignInStore, Clock]),
    provide(TenantSignOut, [Database, Bus]),
    provide(OwnerRecords, [ConfigCache, Holders, Visits, OwnedConnections, SignInRecords]),
    provide(
      ServerPool,
      [
        ConfigCache,
        CatalogueStore,
        Holders,
        OwnedConnections,
        SignInStore,
        SignInLinks,
        CallerSigner,
        ServiceSettings,
      ],
      (configCache, store, holders, owned, grants, links, signer, { workspaceRoot, concealment }) =>
        new ServerPool({
          configCache,
          store,
          holders,
          owned,
          signIns: { store: grants, links },
          signer,
          sandbox: new LandlockSandbox(concealment),
          workspaceRoot,
          timing: LINK_TIMING,
        }),
    ),
    provide(ServerAdmin, [ConfigCache, ServerPool, CatalogueStore]),
    provideToolHost([ServerPool, Visits, Bus], (pool, visits, bus) => [
      new BridgeRunner(pool, visits, bus),
    ]),
  ],
})
export class McpModule {}
