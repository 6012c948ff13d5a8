import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import { ConfigCache } from '#config-cache';
import {
  Embeddings,
  type EmbedReply,
  type EmbedRequest,
  Providers,
  type ProvidersReport,
  type ProvidersRequest,
} from '#contracts';
import { ChainRunner } from './chain/chain-runner.ts';
import { embed } from './embeddings/embedder.ts';
import { reportProviders } from './status/provider-report.ts';

@Controller()
export class MediaController {
  constructor(
    private readonly config: ConfigCache,
    private readonly runner: ChainRunner,
  ) {}

  @Handles(Embeddings.embed)
  async embed(request: EmbedRequest): Promise<EmbedReply> {
    return embed(this.runner, await this.config.snapshot(request.tenant), request);
  }

  @Handles(Providers.report)
  async report(request: ProvidersRequest): Promise<ProvidersReport> {
    await this.config.confirm();
    return reportProviders(this.runner, await this.config.snapshot(request.tenant), request);
  }
}
