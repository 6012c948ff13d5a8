import { headOf, stringifyJson } from '#contracts';
import type { ToolOutput } from './tool.ts';
import { withEndMark } from './untrusted.ts';

const MEDIA_COUNT_MAX = 100;
const ERROR_CHARACTERS_MAX = 4_000;
/** Room for the notices of a cut, the error and the fields that are always there. */
const SLACK_BYTES = 32 * 1024;
const CUT_NOTICE = '\n[The output was cut here because it is too large. Ask for a smaller part.]';

const LONG_ERROR = 'The tool failed; for_llm has its message.';
/** Longer than any one secret. */
const UNSAFE_TAIL_CHARACTERS = 16 * 1024;

export const encodedBytes = (value: unknown): number =>
  Buffer.byteLength(stringifyJson(value) ?? '');

/** Cuts an output until its JSON fits, and says so. Structured content is whole or left out. */
export function fitOutput(output: ToolOutput, bytesMax: number): ToolOutput {
  if (isPlainlySmall(output, bytesMax) || encodedBytes(output) <= bytesMax) return output;
  const media = output.media?.slice(0, MEDIA_COUNT_MAX);
  let room = Math.max(bytesMax - SLACK_BYTES - encodedBytes(media), 0);
  const structured = encodedBytes(output.structured) <= room / 2 ? output.structured : undefined;
  room -= encodedBytes(structured);
  const forUser = output.forUser && cut(output.forUser, room / 2);
  // These come first, where a second cut cannot take them.
  const omissions = omissionsOf(output, structured !== output.structured);
  const forLlm = omissions + cut(output.forLlm, room - encodedBytes(forUser));
  const error = output.error && {
    code: output.error.code,
    message: output.error.message.length > ERROR_CHARACTERS_MAX ? LONG_ERROR : output.error.message,
  };
  return { ...output, forLlm, forUser, structured, media, error, logs: undefined, truncated: true };
}

/** JSON spends at most six bytes on a character. */
const isPlainlySmall = (output: ToolOutput, bytesMax: number): boolean =>
  output.structured === undefined &&
  !output.media &&
  !output.error &&
  (output.forLlm.length + (output.forUser?.length ?? 0)) * 6 + SLACK_BYTES < bytesMax;

function omissionsOf({ media = [] }: ToolOutput, lostStructure: boolean): string {
  const structure =
    '[The structured part is too large, and was left out. Ask for a smaller part.]\n';
  const files = `[Only the first ${MEDIA_COUNT_MAX} of ${media.length} files are attached.]\n`;
  return (lostStructure ? structure : '') + (media.length > MEDIA_COUNT_MAX ? files : '');
}

/** The start of a text, in at most so many bytes of JSON. */
export function headWithin(text: string, bytesMax: number): string {
  let kept = headOf(text, bytesMax);
  for (let bytes = encodedBytes(kept); bytes > bytesMax && kept; bytes = encodedBytes(kept)) {
    kept = headOf(kept, kept.length * (bytesMax / bytes) * 0.99);
  }
  return kept;
}

function cut(text: string, bytesMax: number): string {
  const kept = headWithin(text, bytesMax);
  return kept === text ? text : withEndMark(kept) + CUT_NOTICE;
}

/** For scrubbed text that was cut before it was scrubbed: its end may hold part of a secret. */
export function dropUnsafeTail(text: string): string {
  if (!text.endsWith(CUT_NOTICE)) return text;
  const length = text.length - CUT_NOTICE.length - UNSAFE_TAIL_CHARACTERS;
  return withEndMark(headOf(text, length)) + CUT_NOTICE;
}
