import { z } from 'zod';
import { ProviderFailure } from '../../chain/provider-failure.ts';
import type { ProviderHttp } from '../../chain/provider-http.ts';
import type { Speaker } from './speech.types.ts';

/** The oldest first, so that a voice which is added later changes nothing. */
const VOICES = '/voices?page_size=100&sort=created_at_unix&sort_direction=asc';
/** Any other comes before these: premade ones are being retired, and a clone is somebody's. */
const LAST_CATEGORIES = ['premade', 'cloned'];
const ADVICE = 'Name a voice in default_voice_id';

const voicesReply = z.object({
  voices: z.array(z.object({ voice_id: z.string().min(1), category: z.string().nullish() })),
});

export const elevenLabsSpeech: Speaker = {
  provider: 'elevenlabs',
  model: 'eleven_flash_v2_5',
  async run({ text }, { http, model, settings }) {
    const voice = settings.voice ?? (await voiceOfAccount(http));
    const path = `/text-to-speech/${encodeURIComponent(voice)}?output_format=mp3_44100_128`;
    return http.postForBytes(path, { text, model_id: model });
  },
};

/** No voice is in every account. */
async function voiceOfAccount(http: ProviderHttp): Promise<string> {
  const url = new URL(http.account.baseUrl.replace(/\/v1$/, '/v2') + VOICES);
  const reply = await http.send(url, { method: 'GET' });
  if (reply.status >= 300) {
    const { kind, message, retryAfterMs } = http.failureOf(reply);
    const said = `its voices cannot be listed. ${ADVICE}, or let the key read them. ${message}`;
    throw new ProviderFailure(kind, said, retryAfterMs);
  }
  const rankOf = (category?: string | null): number => LAST_CATEGORIES.indexOf(category ?? '');
  const { voices } = http.read(reply, voicesReply);
  const [best] = voices.toSorted((one, other) => rankOf(one.category) - rankOf(other.category));
  if (best) return best.voice_id;
  throw new ProviderFailure('rejected', 'the account has no voice. Add one to it');
}
