import type { ServiceDefinition } from '#service';
import { ToolHost } from '#tool-kit';
import { TelegramDeliveries } from './chat/telegram-deliveries.ts';
import { ExtractorPool } from './fetch/extraction/extractor-pool.ts';
import { MediaModule } from './media.module.ts';
import { mediaSchema } from './media.schema.ts';
import { ProviderDiagnosis } from './status/provider-diagnosis.ts';

export { CONVERSION_BYTES_MAX } from './reading/document-parser.ts';
export const mediaWorkersService: ServiceDefinition = {
  name: 'media-workers',
  module: MediaModule,
  schemas: [mediaSchema],
  workers: [ExtractorPool, ToolHost, TelegramDeliveries],
  diagnostician: ProviderDiagnosis,
};
