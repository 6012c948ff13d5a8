import { Global, Module } from '@nestjs/common';
import { Bus } from '#bus';
import { Visits } from '#checkpoints';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import { Database } from '#event-store';
import { CommandWriters, FileLocks, findWriterThrough } from '#file-tools';
import { JournalQuota } from '#journal';
import { Knowledge } from '#knowledge-tools';
import { provide, ServiceSettings } from '#service';
import { Extensions } from '../calls/extensions.ts';
import { hostedExtensions } from './extensions.ts';
import { CopyPruner } from './files/copy-pruner.ts';
import { FileTransfers } from './files/file-transfers.ts';
import { FilesController } from './files/files.controller.ts';
import { VolumeController } from './files/volume.controller.ts';
import { EmbeddingWorker, embedThrough } from './knowledge/embeddings.ts';
import { ContextController } from './knowledge/context.controller.ts';
import { TenantSkills } from './knowledge/tenant-skills.ts';
import { AnnouncedTools } from './mcp/bridged/announced-tools.ts';
import { AnnouncementsConsumer } from './mcp/bridged/announcements-consumer.ts';
import { BridgedSource } from './mcp/bridged/bridged-source.ts';
import { FoundTools } from './mcp/search/found-tools.ts';
import { CheckpointPruner } from './undo/checkpoint-pruner.ts';
import { Undo } from './undo/undo.ts';
import { WorkspaceController } from './undo/workspace.controller.ts';

const locksIn = (database: Database): FileLocks =>
  new FileLocks((keys, work) =>
    database.transaction(async (tx) => {
      for (const key of keys) await tx.lock(`file ${key}`);
      return work();
    }),
  );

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
  provide(TenantSkills, [Knowledge]),

  provide(Visits, [Clock]),
  provide(Undo, [Bus, ServiceSettings, Visits, Clock]),
  provide(CheckpointPruner, [Visits, ConfigCache, ServiceSettings]),

  provide(CopyPruner, [Bus, ConfigCache, ServiceSettings, Clock]),
  provide(FileLocks, [Database], locksIn),
  provide(CommandWriters, [Bus], (bus) => new CommandWriters(findWriterThrough(bus))),
  provide(FileTransfers, [
    ServiceSettings,
    FileLocks,
    CommandWriters,
    Knowledge,
    JournalQuota,
    Undo,
  ]),

  provide(AnnouncedTools, [Database, Bus]),
  provide(AnnouncementsConsumer, [Database, Bus]),
  provide(BridgedSource, [AnnouncedTools]),
  provide(FoundTools, [Database, Bus]),

  provide(
    Extensions,
    [
      Bus,
      Clock,
      ServiceSettings,
      Knowledge,
      FileLocks,
      CommandWriters,
      BridgedSource,
      FoundTools,
      Undo,
    ],
    hostedExtensions,
  ),
];

export const hostedWorkers = [
  CopyPruner,
  CheckpointPruner,
  EmbeddingWorker,
  AnnouncedTools,
  AnnouncementsConsumer,
  FoundTools,
];

/** What the tools that run in this process work with. */
@Global()
@Module({
  controllers: [ContextController, FilesController, VolumeController, WorkspaceController],
  providers,
  exports: providers,
})
export class HostedModule {}
