import { z } from 'zod';
import type { JsonObject } from '#contracts';
import { isCatalogued } from '../chain/provider-catalogue.ts';
import { ProviderFailure } from '../chain/provider-failure.ts';
import type { Payload, ProviderHttp } from '../chain/provider-http.ts';
import { formWithFile, jsonWithFile } from '../files/file-payloads.ts';
import { readChat } from '../vendors/chat-protocol.ts';
import { answerOf, COMMON_IMAGES, type ReadAnswer, type Reader, unfit } from './reading.types.ts';

export const TRANSCRIBE = 'Transcribe this recording.';

const MEBIBYTE = 1024 * 1024;
const AUDIO_BYTES_MAX = 25 * MEBIBYTE;
const CHAT_AUDIO = ['audio/wav', 'audio/mpeg'];
const TRANSCRIBED = [
  ...CHAT_AUDIO,
  'audio/flac',
  'audio/mp4',
  'audio/ogg',
  'video/mp4',
  'video/webm',
];

const message = z.object({ content: z.string().nullish(), refusal: z.string().nullish() });

async function chat(http: ProviderHttp, prefix: string, payload: Payload): Promise<ReadAnswer> {
  const reply = await http.send(`${prefix}/chat/completions`, payload);
  const { said, isCut } = readChat(http, reply, message);
  if (said.refusal) throw new ProviderFailure('rejected', `it refused: ${said.refusal}`);
  return answerOf(said.content, isCut);
}

const asking = (text: string, part: JsonObject): JsonObject[] => [
  { role: 'user', content: [{ type: 'text', text }, part] },
];

function visionReader(provider: string, model: string, prefix: string, bytesMax: number): Reader {
  return {
    provider,
    operation: 'chat',
    model,
    declines: ({ file }) => unfit(file, COMMON_IMAGES, bytesMax),
    run({ prompt, file }, attempt) {
      const payload = jsonWithFile(file, (data) => {
        const url = `data:${file.mimeType};base64,${data}`;
        const messages = asking(prompt, { type: 'image_url', image_url: { url } });
        return attempt.http.withParams({ model: attempt.model, messages });
      });
      return chat(attempt.http, prefix, payload);
    },
  };
}

export const openRouterReader = visionReader('openrouter', 'google/gemini-3.8-flash', '', Infinity);
export const dashScopeReader = visionReader(
  'dashscope',
  'qwen3.6-plus',
  '/compatible-mode/v1',
  7 * MEBIBYTE,
);

/** Only routes known to take audio exist. Anything else would get it disguised as an image. */
function audioRoute(provider: string, model: string): 'transcription' | 'chat' | undefined {
  if (provider !== 'openai' && isCatalogued(provider)) return undefined;
  if (/transcri|whisper/i.test(model)) return 'transcription';
  return provider === 'openai' && model.includes('audio') ? 'chat' : undefined;
}

export const audioReader = (provider: string, defaultModel?: string): Reader => ({
  provider,
  model: defaultModel,
  declines({ file }, model) {
    const route = audioRoute(provider, model);
    if (!route) return 'unsupported route: this provider and model are not known to take audio';
    return unfit(file, route === 'chat' ? CHAT_AUDIO : TRANSCRIBED, AUDIO_BYTES_MAX);
  },
  async run({ prompt, file }, { http, model, note }) {
    if (audioRoute(provider, model) === 'chat') {
      const payload = jsonWithFile(file, (data) => {
        const audio = { type: 'input_audio', input_audio: { data, format: file.extension } };
        return http.withParams({ model, modalities: ['text'], messages: asking(prompt, audio) });
      });
      return chat(http, '', payload);
    }
    // The prompt stays out: these models take one as the words that came before, and may echo it.
    const fields = Object.entries(http.withParams({ model, response_format: 'json' }));
    const form = formWithFile(
      Object.fromEntries(fields.map(([name, text]) => [name, String(text)])),
      {
        field: 'file',
        filename: `audio.${file.extension}`,
        mimeType: file.mimeType,
        file,
      },
    );
    const reply = await http.send('/audio/transcriptions', form);
    const { text } = http.read(reply, z.object({ text: z.string() }));
    if (prompt !== TRANSCRIBE) note(`${model} only transcribes, and did not see the prompt.`);
    return answerOf(text.trim() || 'No speech was found.', false);
  },
});
