import { z } from 'zod';
import { ProviderFailure } from '../chain/provider-failure.ts';
import { jsonWithFile } from '../files/file-payloads.ts';
import { answerOf, COMMON_IMAGES, type Reader, unfit } from './reading.types.ts';

const IMAGE_BYTES_MAX = 5 * 1024 * 1024;
const ANSWER_TOKENS_MAX = 8_192;
const WHOLE_ENDINGS = ['end_turn', 'stop_sequence'];
const PDF = 'application/pdf';

const reply = z.object({
  stop_reason: z.string().nullish(),
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
});

export const anthropicReader: Reader = {
  provider: 'anthropic',
  operation: 'chat',
  model: 'claude-sonnet-5-6',
  declines: ({ file }) =>
    file.mimeType === PDF ? undefined : unfit(file, COMMON_IMAGES, IMAGE_BYTES_MAX),
  async run({ prompt, file }, { http, model }) {
    const type = file.mimeType === PDF ? 'document' : 'image';
    const payload = jsonWithFile(file, (data) => {
      const source = { type: 'base64', media_type: file.mimeType, data };
      const content = [
        { type, source },
        { type: 'text', text: prompt },
      ];
      const messages = [{ role: 'user', content }];
      return http.withParams({ model, max_tokens: ANSWER_TOKENS_MAX, messages });
    });
    const { stop_reason, content } = http.read(await http.send('/messages', payload), reply);
    if (stop_reason === 'refusal') throw new ProviderFailure('rejected', 'it refused');
    const texts = content.filter((block) => block.type === 'text').map(({ text }) => text);
    return answerOf(texts.join(''), !WHOLE_ENDINGS.includes(stop_reason ?? 'end_turn'));
  },
};
