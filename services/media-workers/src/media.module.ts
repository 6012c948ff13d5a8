import { Module } from '@nestjs/common';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import { Database } from '#event-store';
import { LandlockSandbox } from '#sandbox';
import { provide, provideToolHost, ServiceSettings } from '#service';
import { bindPack } from '#tool-kit';
import { ChainRunner } from './chain/chain-runner.ts';
import { FeishuClient } from './chat/feishu-client.ts';
import { TelegramDeliveries } from './chat/telegram-deliveries.ts';
import { ExtractorPool } from './fetch/extraction/extractor-pool.ts';
import { JobStore } from './generation/video/job-store.ts';
import { MediaController } from './media.controller.ts';
import { mediaPack } from './media.pack.ts';
import { DocumentParser } from './reading/document-parser.ts';
import { SearchCache } from './search/search-cache.ts';
import { ProviderDiagnosis } from './status/provider-diagnosis.ts';

@Module({
  controllers: [MediaController],
  providers: [
    provide(
      ChainRunner,
      [ConfigCache],
      (config) => new ChainRunner(async (tenant) => (await config.secrets(tenant)).values),
    ),
    provide(ExtractorPool, []),
    provide(ProviderDiagnosis, [ChainRunner, ConfigCache]),
    provide(TelegramDeliveries, [Bus, ConfigCache, ServiceSettings]),
    provideToolHost([ChainRunner, ExtractorPool, Database], (runner, extractor, database) => [
      bindPack(mediaPack, {
        runner,
        extractor,
        searches: new SearchCache(),
        jobs: new JobStore(database),
        parser: new DocumentParser(new LandlockSandbox()),
        feishu: new FeishuClient(),
      }),
    ]),
  ],
})
export class MediaModule {}
