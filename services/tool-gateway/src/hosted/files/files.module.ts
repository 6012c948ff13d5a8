import { Module } from '@nestjs/common';

import { Bus } from '#bus';
import { Database } from '#event-store';
import {
  CommandWriters,
  containerSpaceOf,
  FileLocks,
  filePack,
  findWriterThrough,
} from '#file-tools';
import { JournalQuota } from '#journal';
import { Knowledge } from '#knowledge-tools';
import { provide, ServiceSettings } from '#service';
import { bindPack } from '#tool-kit';

import { Dispatcher } from '../../calls/dispatcher.ts';
import { Quotas } from '../../calls/quotas.ts';
import { FileTransfers } from './file-transfers.ts';
import { FilesController } from './files.controller.ts';
import { roomForWrites } from './room.check.ts';

const locksIn = (database: Database): FileLocks =>
  new FileLocks((key, work) =>
    database.transaction(async (tx) => {
      await tx.lock(`file ${key}`);
      return work();
    }),
  );

@Module({
  controllers: [FilesController],
  providers: [
    provide(FileLocks, [Database], locksIn),
    provide(CommandWriters, [Bus], (bus) => new CommandWriters(findWriterThrough(bus))),
    provide(FileTransfers, [ServiceSettings, FileLocks, CommandWriters, Knowledge, JournalQuota]),
  ],
})
export class FilesModule {
  constructor(
    dispatcher: Dispatcher,
    bus: Bus,
    locks: FileLocks,
    writers: CommandWriters,
    knowledge: Knowledge,
    quotas: Quotas,
  ) {
    quotas.addCheck(roomForWrites(dispatcher.workspaceRoot, knowledge.files));
    dispatcher.addRunner(
      bindPack(filePack, {
        locks,
        writers,
        wasShownRedaction: knowledge.shownRedactions.has,
        scrubberOf: knowledge.scrubberOf,
        virtualFiles: knowledge.files,
        spaceOf: (context) => containerSpaceOf(bus, context),
      }),
    );
  }
}
