import { failureOf } from '#bus';
import { within } from '#concurrency';
import {
  type BatchRequest,
  type BatchResults,
  type CallResult,
  Fault,
  headOf,
  MESSAGE_BYTES_MAX,
  stringifyKept,
} from '#contracts';
import { withEndMark } from '#tool-kit';
import type { Access } from './access.ts';
import { type Attempt, attemptOf, type Examined } from './attempt.ts';
import { type CallPipeline, waitMsOf } from './call-pipeline.ts';
import type { Examiner } from './examiner.ts';
import { checkContext } from './identifiers.ts';
import { patienceFor } from './late-starts.ts';
import { failedResult, notStartedResult } from './results.ts';

const CALLS_MAX = 128;
export const SIDE_BY_SIDE_MAX = 8;
const EXCERPT_CHARACTERS = 200;
/** More than an excerpt and its ids can take, even when JSON escapes every character. */
const EXCERPT_BYTES_MAX = 5_000;

/** A call to carry out, or the answer to one that is malformed. */
type Entry<Call extends Attempt = Examined> = Call | CallResult;

const isAttempt = <Call extends Attempt>(entry: Entry<Call>): entry is Call => 'access' in entry;

/** Runs the calls of one model reply in order, and side by side where that cannot matter. */
export class BatchRunner {
  constructor(
    private readonly pipeline: CallPipeline,
    private readonly examiner: Examiner,
  ) {}

  async run(request: BatchRequest, access: Access): Promise<BatchResults> {
    const untilMs = performance.now() + waitMsOf(request);
    const entries = await this.prepare(entriesOf(request, access), untilMs);
    if (!entries) {
      return {
        results: request.calls.map(({ call_id }) => notStartedResult(shortId(call_id), true)),
      };
    }
    const results: CallResult[] = [];
    while (results.length < entries.length && results.every(({ state }) => state === 'finished')) {
      const wave = nextWave(entries.slice(results.length));
      results.push(...(await Promise.all(wave.map((entry) => this.carryOut(entry, untilMs)))));
    }
    const canResend = request.calls.slice(0, results.length).every(({ call_id }) => call_id !== '');
    const behind = request.calls
      .slice(results.length)
      .map(({ call_id }) => notStartedResult(shortId(call_id), canResend));
    return { results: fitResults([...results, ...behind]) };
  }

  /** Every hook has its say before any tool starts. Undefined if a stalled database prevents it. */
  private async prepare(entries: Entry<Attempt>[], untilMs: number): Promise<Entry[] | undefined> {
    const attempts = entries.filter(isAttempt);
    const ready: Examined[] = [];
    while (attempts.length > 0) {
      const wave = attempts.splice(0, SIDE_BY_SIDE_MAX);
      const preparing = Promise.all(wave.map((attempt) => this.pipeline.prepare(attempt)));
      const prepared = await within(patienceFor(untilMs - performance.now()), preparing);
      if (!prepared) return undefined;
      const asking = prepared.map(async ({ examined, isHooked }) =>
        isHooked ? this.pipeline.askHooks(examined) : examined,
      );
      ready.push(...(await Promise.all(asking)));
    }
    return entries.map((entry) => (isAttempt(entry) ? (ready.shift() as Examined) : entry));
  }

  private async carryOut(entry: Entry, untilMs: number): Promise<CallResult> {
    if (!isAttempt(entry)) return entry;
    const examined = entry.failure ? entry : await this.examiner.reexamine(entry);
    return this.pipeline.carryOut(examined, { untilMs });
  }
}

/** An id that is too long to be valid is not echoed. */
export const shortId = (callId: string): string => (callId.length > 255 ? '' : callId);

function entriesOf({ calls, context }: BatchRequest, access: Access): Entry<Attempt>[] {
  checkContext(context);
  if (calls.length > CALLS_MAX) {
    throw new Fault('too_large', `A batch holds at most ${CALLS_MAX} calls, not ${calls.length}.`);
  }
  return calls.map((call) => {
    try {
      return attemptOf(call, context, access);
    } catch (error) {
      return failedResult(shortId(call.call_id), failureOf(error), access.secrets.scrubber);
    }
  });
}

function nextWave(entries: Entry[]): Entry[] {
  const alone = entries.findIndex((entry) => !sharesItsTurn(entry));
  return entries.slice(0, Math.min(alone < 0 ? Infinity : Math.max(alone, 1), SIDE_BY_SIDE_MAX));
}

export function sharesItsTurn(entry: Entry): boolean {
  if (!isAttempt(entry) || entry.failure || entry.decision.verdict !== 'allow') return false;
  const { capability, inferred, waits, source } = entry.tool;
  return capability === 'read-only' && !inferred && !waits && source !== 'mcp';
}

/** Keeps the smallest results whole, and as many of them as one message holds. */
function fitResults(results: CallResult[]): CallResult[] {
  const sized = results.map((result) => ({
    result,
    bytes: Buffer.byteLength(stringifyKept(result)) + 1,
  }));
  let excess = sized.reduce((sum, { bytes }) => sum + bytes, 100) - MESSAGE_BYTES_MAX;
  for (const entry of sized.toSorted((a, b) => b.bytes - a.bytes)) {
    if (excess <= 0) break;
    excess -= entry.bytes - EXCERPT_BYTES_MAX;
    entry.result = excerptOf(entry.result);
  }
  return sized.map(({ result }) => result);
}

function excerptOf({ structured: _dropped, error, ...result }: CallResult): CallResult {
  const notice = '\n[Too large for a batch. calls.get has the whole result.]';
  return {
    ...result,
    for_llm: withEndMark(headOf(result.for_llm, EXCERPT_CHARACTERS)) + notice,
    for_user: '',
    media: [],
    truncated: true,
    ...(error && { error: { ...error, message: headOf(error.message, EXCERPT_CHARACTERS) } }),
  };
}
