import { z } from 'zod';
import type { Attempt } from '../../chain/chain.types.ts';
import { detailOf, ProviderFailure } from '../../chain/provider-failure.ts';
import { jsonPayload, parseJson } from '../../chain/provider-http.ts';
import { converse } from '../../chain/provider-socket.ts';
import { readChat } from '../../vendors/chat-protocol.ts';
import { longerThan } from '../generated-file.ts';
import type { Speaker } from './speech.types.ts';

/** The day on which OpenAI shuts down every model of `/audio/speech`. */
const SPEECH_ROUTE_END = Date.UTC(2027, 0, 6);
const READ_ALOUD = "Read the user's text aloud word for word. Do not answer it or add anything.";
const REALTIME_SAMPLE_RATE = 24_000;
/** For the voices that Realtime lacks. */
const REALTIME_STAND_INS = new Map([
  ['nova', 'marin'],
  ['fable', 'ballad'],
  ['onyx', 'cedar'],
]);

interface Utterance {
  model: string;
  voice: string;
  text: string;
}

export const defaultSpeechModel = (now: number): string =>
  now < SPEECH_ROUTE_END ? 'gpt-4o-mini-tts' : 'gpt-realtime-2.1-mini';

/** The model's name picks the route. Compatible servers keep to `/audio/speech`. */
export const openAiSpeech: Speaker = {
  provider: 'openai',
  get model() {
    return defaultSpeechModel(Date.now());
  },
  declines: ({ text }) => longerThan(4_096, text),
  run({ text }, attempt) {
    const { http, model } = attempt;
    const { voice = 'alloy' } = attempt.settings;
    if (model.includes('realtime')) return overRealtime(attempt, { model, voice, text });
    if (model.startsWith('gpt-audio')) return overChat(attempt, { model, voice, text });
    return http.postForBytes('/audio/speech', {
      model,
      input: text,
      voice,
      response_format: 'mp3',
    });
  },
};

const spoken = z.object({ audio: z.object({ data: z.string() }) });

async function overChat(
  { http, note }: Attempt,
  { model, voice, text }: Utterance,
): Promise<Buffer> {
  const messages = [
    { role: 'system', content: READ_ALOUD },
    { role: 'user', content: text },
  ];
  const body = { model, modalities: ['text', 'audio'], audio: { voice, format: 'mp3' }, messages };
  const reply = await http.send('/chat/completions', jsonPayload(http.withParams(body)));
  const { said, isCut } = readChat(http, reply, spoken);
  if (isCut) note('The audio stops before the end of the text. Send the text in shorter parts.');
  return Buffer.from(said.audio.data, 'base64');
}

const realtimeEvent = z.looseObject({
  type: z.string(),
  delta: z.string().optional(),
  response: z.looseObject({ status: z.string().optional() }).optional(),
});

async function overRealtime({ http, note }: Attempt, utterance: Utterance): Promise<Buffer> {
  const { model, voice: asked, text } = utterance;
  const voice = REALTIME_STAND_INS.get(asked) ?? asked;
  if (voice !== asked) note(`${model} has no voice ${asked}, so ${voice} spoke.`);
  const response = http.withParams({
    conversation: 'none',
    output_modalities: ['audio'],
    instructions: READ_ALOUD,
    audio: { output: { voice } },
    input: [{ type: 'message', role: 'user', content: [{ type: 'input_text', text }] }],
  });
  const path = `/realtime?model=${encodeURIComponent(model)}`;
  const opening = JSON.stringify({ type: 'response.create', response });
  const samples: Buffer[] = [];
  for await (const { data } of converse(http, path, [opening])) {
    const event = realtimeEvent.safeParse(parseJson(data)).data;
    if (event?.type === 'error') throw new ProviderFailure('rejected', detailOf(event));
    if (event?.type === 'response.output_audio.delta') {
      samples.push(Buffer.from(event.delta ?? '', 'base64'));
    }
    if (event?.type !== 'response.done') continue;
    http.count(event.response);
    const { status = 'completed', status_details } = event.response ?? {};
    if (status === 'completed') break;
    throw new ProviderFailure(
      'rejected',
      `its response ended ${status}. ${detailOf(status_details)}`,
    );
  }
  if (samples.length === 0) throw new ProviderFailure('bad_reply', 'it sent no audio');
  return wave(Buffer.concat(samples));
}

/** Wraps 16-bit mono samples as a WAV file. */
function wave(samples: Buffer): Buffer {
  const header = Buffer.alloc(44);
  header.write('RIFF', 0);
  header.writeUInt32LE(36 + samples.length, 4);
  header.write('WAVEfmt ', 8);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(1, 20);
  header.writeUInt16LE(1, 22);
  header.writeUInt32LE(REALTIME_SAMPLE_RATE, 24);
  header.writeUInt32LE(REALTIME_SAMPLE_RATE * 2, 28);
  header.writeUInt16LE(2, 32);
  header.writeUInt16LE(16, 34);
  header.write('data', 36);
  header.writeUInt32LE(samples.length, 40);
  return Buffer.concat([header, samples]);
}
