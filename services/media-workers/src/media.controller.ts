import { randomUUID } from 'node:crypto';
import { Controller } from '@nestjs/common';
import { Bus, Handles } from '#bus';
import { ConfigCache } from '#config-cache';
import {
  Embeddings,
  type EmbedReply,
  type EmbedRequest,
  type MeterReading,
  Providers,
  type ProvidersReport,
  type ProvidersRequest,
} from '#contracts';
import { sendReadings } from '#tool-kit';
import { ChainRunner } from './chain/chain-runner.ts';
import { embed } from './embeddings/embedder.ts';
import { reportProviders } from './status/provider-report.ts';

/** Indexing and searching share their vectors, so these belong to the tenant and to no call. */
const EMBEDDINGS = { tool: '(embeddings)', agent_id: '', user_id: '', record_id: '' };

@Controller()
export class MediaController {
  constructor(
    private readonly config: ConfigCache,
    private readonly runner: ChainRunner,
    private readonly bus: Bus,
  ) {}

  @Handles(Embeddings.embed)
  async embed(request: EmbedRequest): Promise<EmbedReply> {
    const { tenant } = request;
    const meter = (reading: MeterReading): void => {
      if (!reading.units.input_tokens) return;
      void sendReadings(this.bus, { ...EMBEDDINGS, id: randomUUID(), tenant, readings: [reading] });
    };
    return embed(this.runner, await this.config.snapshot(tenant), request, meter);
  }

  @Handles(Providers.report)
  async report(request: ProvidersRequest): Promise<ProvidersReport> {
    await this.config.confirm();
    return reportProviders(this.runner, await this.config.snapshot(request.tenant), request);
  }
}
