import { Module } from '@nestjs/common';
import { Clock } from '#concurrency';
import { bindPack } from '#tool-kit';
import { Dispatcher } from '../../calls/dispatcher.ts';
import { timePack } from './time.pack.ts';

@Module({})
export class TimeToolsModule {
  constructor(dispatcher: Dispatcher, clock: Clock) {
    dispatcher.addRunner(bindPack(timePack, { clock }));
  }
}
