import { randomBytes } from 'node:crypto';
import edge from 'node-edge-tts/dist/drm.js';
import { ProviderFailure } from '../../chain/provider-failure.ts';
import type { ProviderHttp } from '../../chain/provider-http.ts';
import { converse } from '../../chain/provider-socket.ts';
import { splitText } from '../../text-splitter.ts';
import type { Speaker } from './speech.types.ts';

const PART_BYTES_MAX = 4_096;
const PATH = '/consumer/speech/synthesize/readaloud/edge/v1';
const DEFAULT_VOICE = 'en-US-EmmaMultilingualNeural';
const BROWSER_VERSION = `${edge.CHROMIUM_FULL_VERSION.split('.')[0]}.0.0.0`;

/** The service answers only the read-aloud extension of the Edge browser. */
const HEADERS = {
  origin: 'chrome-extension://jdiccldimpdaibmpdkjnbmckianbfold',
  'user-agent':
    'Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) ' +
    `Chrome/${BROWSER_VERSION} Safari/537.36 Edg/${BROWSER_VERSION}`,
};

const AUDIO_OPTIONS = {
  metadataoptions: { sentenceBoundaryEnabled: 'false', wordBoundaryEnabled: 'false' },
  outputFormat: 'audio-24khz-48kbitrate-mono-mp3',
};

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&apos;',
};

/** XML has no way to write most control characters, so they become spaces. */
const escapeXml = (text: string): string =>
  text.replace(/[&<>"'\x00-\x1f]/g, (character) => ENTITIES[character] ?? ' ');

export const isEdgeVoice = (voice: string): boolean => /^[a-z]{2,3}-\w+-/.test(voice);

export const edgeSpeech: Speaker = {
  provider: 'edge',
  async run({ text }, { http, settings: { voice = DEFAULT_VOICE } }) {
    const escapedBytes = (character: string): number => Buffer.byteLength(escapeXml(character));
    const audio: Buffer[] = [];
    for (const part of splitText(text, PART_BYTES_MAX, escapedBytes)) {
      audio.push(await speak(http, voice, part));
    }
    return Buffer.concat(audio);
  },
};

async function speak(http: ProviderHttp, voice: string, text: string): Promise<Buffer> {
  const query = new URLSearchParams({
    TrustedClientToken: edge.TRUSTED_CLIENT_TOKEN,
    'Sec-MS-GEC': edge.generateSecMsGecToken(),
    'Sec-MS-GEC-Version': `1-${edge.CHROMIUM_FULL_VERSION}`,
  });
  const audio: Buffer[] = [];
  for await (const frame of converse(
    http,
    `${PATH}?${query.toString()}`,
    opening(voice, text),
    HEADERS,
  )) {
    const { data, isBinary } = frame;
    if (!isBinary && data.includes('Path:turn.end')) break;
    if (!isBinary) continue;
    if (data.length < 2) throw new ProviderFailure('bad_reply', 'it sent a frame without headers');
    const bodyStart = 2 + data.readUInt16BE();
    if (data.subarray(2, bodyStart).includes('Path:audio')) audio.push(data.subarray(bodyStart));
  }
  return Buffer.concat(audio);
}

function opening(voice: string, text: string): string[] {
  const configuration = JSON.stringify({ context: { synthesis: { audio: AUDIO_OPTIONS } } });
  const ssml =
    '<speak version="1.0" xmlns="http://www.w3.org/2001/10/synthesis" xml:lang="en-US">' +
    `<voice name="${escapeXml(voice)}"><prosody rate="+0%" pitch="+0Hz" volume="+0%">` +
    `${escapeXml(text)}</prosody></voice></speak>`;
  const requestId = randomBytes(16).toString('hex');
  return [
    `Content-Type:application/json; charset=utf-8\r\nPath:speech.config\r\n\r\n${configuration}`,
    `X-RequestId:${requestId}\r\nContent-Type:application/ssml+xml\r\nPath:ssml\r\n\r\n${ssml}`,
  ];
}
