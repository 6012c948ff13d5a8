import { Module } from '@nestjs/common';
import { ConfigCache } from '#config-cache';
import { Database } from '#event-store';
import { FileLocks, filePack } from '#file-tools';
import { bindPack } from '#tool-kit';
import { Dispatcher } from '../calls/dispatcher.ts';

@Module({})
export class FilesModule {
  constructor(dispatcher: Dispatcher, database: Database, config: ConfigCache) {
    const locks = new FileLocks((key, work) =>
      database.transaction(async (tx) => {
        await tx.lock(`file ${key}`);
        return work();
      }),
    );
    const scrubberOf = async (tenant: string) => (await config.secrets(tenant)).scrubber;
    dispatcher.addRunner(bindPack(filePack, { locks, scrubberOf }));
  }
}
