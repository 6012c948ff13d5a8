import { Global, Module } from '@nestjs/common';

import { Bus } from '#bus';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { Database } from '#event-store';
import { Knowledge, knowledgePack } from '#knowledge-tools';
import { provide, ServiceSettings } from '#service';
import { bindPack } from '#tool-kit';

import { CallOwner } from '../../calls/call-owner.ts';
import { Callers } from '../../calls/callers.ts';
import { Dispatcher } from '../../calls/dispatcher.ts';
import { Door } from '../../front-ends/door.ts';
import { EmbeddingWorker, embedThrough } from './embeddings.ts';
import { GraphController } from '../../admin/knowledge/graph.controller.ts';
import { PromptContext } from './prompt-context.ts';
import { SkillsController } from '../../admin/knowledge/skills.controller.ts';
import { TenantSkills } from './tenant-skills.ts';
import { VaultController } from '../../admin/knowledge/vault.controller.ts';

const providers = [
  provide(
    Knowledge,
    [Database, ServiceSettings, Clock, Bus, ConfigCache],
    (database, settings, clock, bus, config) =>
      new Knowledge({
        database,
        volumeRoot: settings.workspaceRoot,
        clock,
        embed: embedThrough(bus),
        snapshotOf: (tenant) => config.snapshot(tenant),
        scrubberOf: async (tenant) => (await config.secrets(tenant)).scrubber,
      }),
  ),
  provide(EmbeddingWorker, [Knowledge, ConfigCache]),
  provide(PromptContext, [Door, Callers, Knowledge]),
  provide(TenantSkills, [Knowledge]),
];

@Global()
@Module({
  controllers: [VaultController, GraphController, SkillsController],
  providers,
  exports: providers,
})
export class KnowledgeModule {
  constructor(dispatcher: Dispatcher, owner: CallOwner, knowledge: Knowledge) {
    owner.onRedaction((call) => knowledge.shownRedactions.note(call));
    dispatcher.addRunner(bindPack(knowledgePack, knowledge));
  }
}
