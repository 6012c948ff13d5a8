import { failureOf } from '#bus';
import { planeTime } from '#concurrency';
import { type Failure, Fault, isFault } from '#contracts';
import { type CallRecord, newScriptHistory } from '#journal';
import { ScriptThreads } from '#script-engine';
import type { ServiceSettings } from '#service';
import { inSpan } from '#telemetry';
import { bindPack, runInvocation, type ToolOutput } from '#tool-kit';
import type { CallStarter } from '../call-starter.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { LiveCall } from '../live-call.ts';
import type { Sweeper } from '../sweeper.ts';
import { patiently } from './inner-calls.ts';
import type { ScriptSettings } from './run-code.tool.ts';
import { isScriptTool } from './script-name.ts';
import { ScriptRun, type ScriptRunParts } from './script-run.ts';
import { scriptPack } from './script.pack.ts';

/** A script that is itself what kills gateways must not go round for ever. */
const TAKEOVERS_MAX = 10;
const PASSING = ['unavailable', 'overloaded'] as const;

interface Parts extends Omit<ScriptRunParts, 'threads'> {
  starter: CallStarter;
  sweeper: Sweeper;
  catalogue: Catalogue;
  settings: ServiceSettings;
}

/** Runs this replica's scripts, and takes up those that are due again or have lost their gateway. */
export class Scripts {
  private readonly parts: Parts & ScriptRunParts;
  private readonly draining = new AbortController();

  /** A script is a call that makes calls, so it can join their path only once that stands. */
  constructor(parts: Parts) {
    this.parts = { ...parts, threads: new ScriptThreads() };
    parts.owner.runScriptsWith((live) => this.run(live));
    parts.sweeper.resumeScriptsWith((record) => this.resume(record));
  }

  start(): void {}

  drain(): void {
    this.draining.abort();
  }

  stop(): void {
    this.parts.threads.close();
  }

  private run(live: LiveCall): Promise<ToolOutput> {
    const { parts } = this;
    const { stream, invocation, isResumed } = live.call;
    const execute = async (code: string, settings: ScriptSettings): Promise<ToolOutput> => {
      const history = isResumed
        ? await patiently(live.signal, () => parts.log.historyOf(stream))
        : newScriptHistory();
      return new ScriptRun(parts, live, history, settings, this.draining.signal).run(code);
    };
    const runner = bindPack(scriptPack, { catalogue: parts.catalogue, execute });
    return runInvocation([runner], parts.settings.workspaceRoot, invocation, live);
  }

  /** What fails for a passing cause is found again by the next sweep. */
  private async resume(record: CallRecord): Promise<void> {
    const { outcomes } = this.parts;
    if (this.draining.signal.aborted || outcomes.isRunningHere(record)) return;
    const parent = { traceparent: record.traceparent };
    try {
      const failure = await inSpan('resume script', { parent }, () => this.takeUp(record));
      if (!failure) return;
      const message = `The script cannot go on. ${failure.message}`;
      await outcomes.end(record, { ...failure, message });
    } catch (error) {
      if (!isFault(error, ...PASSING)) throw error;
    }
  }

  /** Returns why the script must end instead, if so. */
  private async takeUp(record: CallRecord): Promise<Failure | undefined> {
    const { log, examiner, starter } = this.parts;
    const { opening, takeovers, spentMs, waitingSinceMs } = await log.historyOf(record);
    if (takeovers >= TAKEOVERS_MAX) {
      return { code: 'outcome_unknown', message: `It has lost its gateway ${takeovers} times.` };
    }
    try {
      const attempt = await examiner.restore(record, opening);
      if (attempt.failure) throw Fault.from(attempt.failure);
      if (!isScriptTool(attempt.tool))
        throw new Fault('denied', 'Another tool has taken its name.');
      const waitedMs = waitingSinceMs === undefined ? 0 : planeTime.nowMs() - waitingSinceMs;
      await starter.resume(attempt, record, spentMs + waitedMs);
      return undefined;
    } catch (error) {
      if (isFault(error, ...PASSING)) throw error;
      return failureOf(error);
    }
  }
}
