import { type CallOpened, type CallResult, headOf, isJsonObject, stringifyJson } from '#contracts';
import { withEndMark } from '#tool-kit';
import type { OpeningPayload } from './call.decider.ts';

/** Of JSON. Arguments up to this are kept whole, so that most refusals can be judged again. */
export const EXCERPT_CHARACTERS_MAX = 4_096;
const TEXT_CHARACTERS_MAX = 512;
const STEPS_MAX = 32;
/** About what the quotes, commas and cut marks around one value take. */
const VALUE_CHARACTERS = 16;
const RESULT_CUT =
  "[The rest was not kept, as this tenant's journal is past its quota. Call again with a new call_id.]";

const isLong = (value: unknown): boolean =>
  (stringifyJson(value) ?? '').length > EXCERPT_CHARACTERS_MAX;

function cut(text: string): string {
  const head = headOf(text, TEXT_CHARACTERS_MAX);
  if (head === text) return text;
  return `${withEndMark(`${head}…`)} [${text.length - head.length} more characters]`;
}

/** Keeps the shape, so that a path beside a large content can still be read and searched for. */
function excerptOf(whole: unknown): unknown {
  let left = EXCERPT_CHARACTERS_MAX;
  function take(value: unknown): unknown {
    left -= VALUE_CHARACTERS;
    if (Array.isArray(value)) return fitting(value, take);
    if (isJsonObject(value)) {
      const entries = fitting(Object.entries(value), ([key, item]) => [take(key), take(item)]);
      return Object.fromEntries(entries);
    }
    if (typeof value !== 'string' && typeof value !== 'bigint') return value;
    const text = cut(String(value));
    left -= JSON.stringify(text).length;
    return text === String(value) ? value : text;
  }
  function fitting<Item, Kept>(items: Item[], keep: (item: Item) => Kept): Kept[] {
    const kept: Kept[] = [];
    for (const item of items) {
      if (left <= 0) break;
      kept.push(keep(item));
    }
    return kept;
  }
  return take(whole);
}

/** An opening of bounded size. It must be scrubbed already, since a cut could hide a secret. */
export function excerptOfOpening<Opening extends { data: CallOpened; payload: OpeningPayload }>(
  opening: Opening,
): Opening {
  const { caller, args, steps, result } = opening.payload;
  const [hasLongArgs, hasLongCaller] = [isLong(args), isLong(caller)];
  const payload: OpeningPayload = {
    // Without its lists a caller is allowed more, so what a replay denies it is still denied.
    caller: hasLongCaller
      ? { tenant: caller.tenant, context: { ...caller.context, allow: [] } }
      : caller,
    args: hasLongArgs ? excerptOf(args) : args,
    steps: steps.slice(-STEPS_MAX).map((step) => ({ ...step, detail: cut(step.detail) })),
    ...(result && { result: withTextsCut(result) }),
  };
  const data = { ...opening.data, ...((hasLongArgs || hasLongCaller) && { is_excerpt: true }) };
  return { ...opening, data, payload };
}

export function excerptOfResult(result: CallResult): CallResult {
  if (!isLong(result)) return result;
  const { structured: _structured, ...rest } = withTextsCut(result);
  return { ...rest, for_llm: `${rest.for_llm}\n${RESULT_CUT}`, media: [], truncated: true };
}

export const isExcerpt = ({ truncated, for_llm }: CallResult): boolean =>
  truncated && for_llm.endsWith(RESULT_CUT);

function withTextsCut(result: CallResult): CallResult {
  const { for_llm, for_user, error } = result;
  return {
    ...result,
    for_llm: cut(for_llm),
    for_user: cut(for_user),
    truncated: result.truncated || cut(for_llm) !== for_llm,
    ...(error && { error: { ...error, message: cut(error.message) } }),
  };
}
