import { sandboxFor } from '#config';
import type { JsonObject, Units } from '#contracts';
import { execTimeoutFor } from '#policy-engine';
import type { OwnedCall } from '../live-call.ts';

const VIDEO_SECONDS_DEFAULT = 8;
const AUDIO_SECONDS_DEFAULT = 30;
const READING: Units = { input_tokens: 100_000, output_tokens: 8_000 };
const PROMPT: Units = { input_tokens: 8_000, output_tokens: 8_000 };

const numberOr = (value: unknown, fallback: number): number =>
  typeof value === 'number' && value > 0 ? value : fallback;

const OF_PROVIDERS = new Map<string, (args: JsonObject) => Units>([
  ['web_search', () => ({ searches: 1 })],
  ['create_image', () => ({ ...PROMPT, images: 1 })],
  [
    'create_video',
    ({ duration }) => ({ media_ms: numberOr(duration, VIDEO_SECONDS_DEFAULT) * 1000 }),
  ],
  [
    'create_audio',
    ({ duration }) => ({ media_ms: numberOr(duration, AUDIO_SECONDS_DEFAULT) * 1000 }),
  ],
  ['tts', ({ text }) => ({ characters: String(text).length })],
  ...['read_image', 'read_audio', 'read_video', 'read_document'].map(
    (name) => [name, (): Units => READING] as const,
  ),
]);

/** What a call may use, and so reserves. Nothing for a tool that uses no unit. */
export function estimateOf({ tool, invocation }: OwnedCall): Units | undefined {
  const { args, snapshot, caller } = invocation;
  if (tool.host === 'media-workers') return OF_PROVIDERS.get(tool.name)?.(args);
  // `process` starts nothing, and must be able to stop what does cost.
  const isProcess = tool.source === 'builtin' && tool.name === 'process';
  if (tool.host !== 'secure-cli-exec' || isProcess) return undefined;
  const { agent_id } = caller.context;
  const { cpus } = sandboxFor(snapshot, agent_id);
  const timeout = execTimeoutFor(snapshot, agent_id);
  const seconds = Math.min(timeout.secondsMax, numberOr(args.timeout_seconds, timeout.seconds));
  const wall_ms = tool.name === 'exec' ? seconds * 1000 : tool.timeout_ms;
  return { wall_ms, cpu_ms: wall_ms * cpus };
}
