import { Module } from '@nestjs/common';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import { McpNotices } from '#contracts';
import { Database } from '#event-store';
import { provide, ServiceSettings } from '#service';
import { bindPack } from '#tool-kit';
import { CallOutcomes } from '../../calls/call-outcomes.ts';
import { CallPipeline } from '../../calls/call-pipeline.ts';
import { Callers } from '../../calls/callers.ts';
import { Dispatcher } from '../../calls/dispatcher.ts';
import { Catalogue } from '../../calls/catalogue/catalogue.ts';
import { Authenticator } from '../../calls/authenticator.ts';
import { McpAccessController } from '../../admin/mcp/access.controller.ts';
import { McpServersController } from '../../admin/mcp/servers.controller.ts';
import { AnnouncedTools } from './bridged/announced-tools.ts';
import { AnnouncementsConsumer } from './bridged/announcements-consumer.ts';
import { BridgedSource } from './bridged/bridged-source.ts';
import { OwnToolsSource } from './bridged/own-tools-source.ts';
import { McpEndpoint } from '../../front-ends/mcp/mcp-endpoint.ts';
import { deferralPresenter } from './search/deferral-presenter.ts';
import { FoundTools } from './search/found-tools.ts';
import { mcpPack } from './search/mcp.pack.ts';

export const mcpWorkers = [AnnouncedTools, AnnouncementsConsumer, FoundTools, McpEndpoint];

@Module({
  controllers: [McpServersController, McpAccessController],
  providers: [
    provide(AnnouncedTools, [Database, Bus]),
    provide(AnnouncementsConsumer, [Database, Bus]),
    provide(BridgedSource, [AnnouncedTools]),
    provide(FoundTools, [Database, Bus]),
    provide(
      McpEndpoint,
      [Bus, ServiceSettings, Authenticator, Callers, Catalogue, CallPipeline, CallOutcomes],
      (bus, settings, authenticator, callers, catalogue, pipeline, outcomes) => {
        const { workspaceRoot } = settings;
        const parts = { authenticator, callers, catalogue, pipeline, outcomes, workspaceRoot };
        return new McpEndpoint(bus, settings, parts);
      },
    ),
  ],
})
export class McpModule {
  constructor(
    catalogue: Catalogue,
    dispatcher: Dispatcher,
    source: BridgedSource,
    announced: AnnouncedTools,
    found: FoundTools,
    endpoint: McpEndpoint,
    config: ConfigCache,
    bus: Bus,
  ) {
    catalogue.addSource(source);
    const ownTools = new OwnToolsSource(bus, source);
    catalogue.addSource(ownTools);
    dispatcher.afterRun((output, { caller: { tenant } }) => {
      if (output.changedTools) bus.notify(McpNotices.noteTools, { tenant });
      return output;
    });
    announced.onChange((tenant) => ownTools.forget(tenant));
    catalogue.addPresenter(deferralPresenter(found));
    dispatcher.addRunner(bindPack(mcpPack, { bus, catalogue, found }));
    announced.onChange((tenant) => endpoint.watchers.wake(tenant));
    config.onChange((tenants) => tenants.forEach((tenant) => endpoint.watchers.wake(tenant)));
  }
}
