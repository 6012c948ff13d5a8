import type { ToolOutput } from './tool.ts';

const MEDIA_COUNT_MAX = 100;
const ERROR_CHARACTERS_MAX = 4_000;
/** Room for the notice of a cut, the error and the fields that are always there. */
const SLACK_BYTES = 32 * 1024;
const CUT_NOTICE = '\n[The output was cut here because it is too large. Ask for a smaller part.]';

const LONG_ERROR = 'The tool failed; for_llm has its message.';
/** Longer than any one secret. */
const UNSAFE_TAIL_CHARACTERS = 16 * 1024;

const encodedBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? '');

/** Cuts an output until its JSON fits. Structured content is kept whole or not at all. */
export function fitOutput(output: ToolOutput, bytesMax: number): ToolOutput {
  if (isPlainlySmall(output, bytesMax) || encodedBytes(output) <= bytesMax) return output;
  const media = output.media?.slice(0, MEDIA_COUNT_MAX);
  let room = Math.max(bytesMax - SLACK_BYTES - encodedBytes(media), 0);
  const structured = encodedBytes(output.structured) <= room / 2 ? output.structured : undefined;
  room -= encodedBytes(structured);
  const forUser = output.forUser && cut(output.forUser, room / 2);
  const forLlm = cut(output.forLlm, room - encodedBytes(forUser));
  const error = output.error && {
    code: output.error.code,
    message: output.error.message.length > ERROR_CHARACTERS_MAX ? LONG_ERROR : output.error.message,
  };
  return { ...output, forLlm, forUser, structured, media, error, truncated: true };
}

/** JSON spends at most six bytes on a character. */
const isPlainlySmall = (output: ToolOutput, bytesMax: number): boolean =>
  output.structured === undefined &&
  !output.media &&
  !output.error &&
  (output.forLlm.length + (output.forUser?.length ?? 0)) * 6 + SLACK_BYTES < bytesMax;

function cut(text: string, bytesMax: number): string {
  let kept = text;
  for (let bytes = encodedBytes(kept); bytes > bytesMax && kept; bytes = encodedBytes(kept)) {
    kept = kept.slice(0, Math.floor(kept.length * (bytesMax / bytes) * 0.99));
  }
  return kept === text ? text : kept.replace(/[\ud800-\udbff]$/, '') + CUT_NOTICE;
}

/** For scrubbed text that was cut before it was scrubbed: its end may hold part of a secret. */
export function dropUnsafeTail(text: string): string {
  if (!text.endsWith(CUT_NOTICE)) return text;
  return text.slice(0, -(UNSAFE_TAIL_CHARACTERS + CUT_NOTICE.length)) + CUT_NOTICE;
}
