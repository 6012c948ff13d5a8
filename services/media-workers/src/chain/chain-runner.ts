import { createHash } from 'node:crypto';
import { pause } from '#concurrency';
import type { Snapshot } from '#config';
import { Fault, ok, refuse, type Result } from '#contracts';
import { ATTRIBUTE, inSpan, markFailed, SpanKind } from '#telemetry';
import type { ToolContext } from '#tool-kit';
import { type ChainSettings, stepsOf } from './chain-settings.ts';
import { type Chain, modelOf, type Step } from './chain.types.ts';
import { type Account, accountOf, type Tenancy } from './provider-account.ts';
import { ProviderBreaker } from './provider-breaker.ts';
import { factsOf } from './provider-catalogue.ts';
import { ProviderFailure } from './provider-failure.ts';
import { ProviderHttp } from './provider-http.ts';
import { recordAttempt, recordFallback } from './provider-usage.ts';

/** A longer `Retry-After` is honoured by moving on and resting the provider. */
const RETRY_WAIT_MS_MAX = 3_000;
const RETRY_PAUSE_MS = 250;

export interface ChainRun<Request, Output> {
  chain: Chain<Request, Output>;
  steps: Step<Request, Output>[];
  request: Request;
  tenancy: Tenancy;
  signal: AbortSignal;
  /** Hears what each attempt has used. */
  meter?: ToolContext['meter'];
}

export type ChainContext = Pick<
  ToolContext<ChainSettings>,
  'snapshot' | 'settings' | 'signal' | 'meter'
>;

export interface Answer<Output> {
  provider: string;
  model: string;
  output: Output;
  /** Where the output is not what was asked for. */
  notes: string[];
}

type Served<Output> = Pick<Answer<Output>, 'output' | 'notes'>;

export const withNotes = (text: string, notes: string[]): string =>
  [text, ...notes.map((note) => `[${note}]`)].join('\n');

/** Tries providers in order. The first success wins; otherwise each one's reason is given. */
export class ChainRunner {
  constructor(
    private readonly secretsOf: (tenant: string) => Promise<Record<string, string>>,
    private readonly breaker = new ProviderBreaker(),
  ) {}

  async tenancy(snapshot: Snapshot): Promise<Tenancy> {
    return { snapshot, secrets: await this.secretsOf(snapshot.tenant) };
  }

  /** Runs a chain as a call's settings arrange it. */
  async runFor<Request, Output>(
    { snapshot, settings, signal, meter }: ChainContext,
    chain: Chain<Request, Output>,
    request: Request,
  ): Promise<Result<Answer<Output>>> {
    const tenancy = await this.tenancy(snapshot);
    return this.run({ chain, steps: stepsOf(chain, settings), request, tenancy, signal, meter });
  }

  async run<Request, Output>(run: ChainRun<Request, Output>): Promise<Result<Answer<Output>>> {
    const reasons: string[] = [];
    for (const step of run.steps) {
      const { provider } = step.adapter;
      const model = modelOf(step);
      const outcome = await this.tryStep(run, step);
      if (outcome.ok) return ok({ provider, model, ...outcome.value });
      reasons.push(`- ${provider}${model && ` (${model})`}: ${outcome.error.message}`);
    }
    return refuse(
      'tool_failed',
      `No provider could serve ${run.chain.name}:\n${reasons.join('\n')}`,
    );
  }

  /** Why the breaker keeps this step from being tried, if it does. */
  resting(tenant: string, chain: string, model: string, account: Account): string | undefined {
    return this.breaker.resting(circuitKey(tenant, chain, model, account));
  }

  private async tryStep<Request, Output>(
    run: ChainRun<Request, Output>,
    step: Step<Request, Output>,
  ): Promise<Result<Served<Output>>> {
    const model = modelOf(step);
    if (step.settings.enabled === false) return refuse('unavailable', 'switched off in settings');
    const account = accountOf(run.tenancy, step.adapter.provider, step.otherUrl);
    if (!account.ok) return account;
    const circuit = circuitKey(run.tenancy.snapshot.tenant, run.chain.name, model, account.value);
    const declined = step.adapter.declines?.(run.request, model);
    if (declined !== undefined) return refuse('unavailable', declined);
    const passOver = (reason: string): Result<never> => {
      recordFallback(run.chain.name, step.adapter.provider);
      return refuse('unavailable', reason);
    };
    const resting = this.breaker.resting(circuit);
    if (resting !== undefined) return passOver(resting);

    this.breaker.enter(circuit);
    for (let attempts = 1; ; attempts += 1) {
      const outcome = await attempt(run, step, account.value);
      if (!(outcome instanceof ProviderFailure)) {
        this.breaker.succeeded(circuit);
        return ok(outcome);
      }
      const reason = outcome.describe(account.value.key);
      this.breaker.failed(circuit, outcome, reason);
      const waitMs = run.chain.paid ? undefined : retryWaitMs(outcome, attempts, step);
      if (waitMs === undefined) return passOver(reason);
      await pause(waitMs, run.signal);
    }
  }
}

/** A new key or base URL starts with a clean record. */
function circuitKey(tenant: string, chain: string, model: string, account: Account): string {
  const parts = [tenant, chain, model, account.provider, account.baseUrl, account.key];
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64');
}

function retryWaitMs(
  failure: ProviderFailure,
  attempts: number,
  { settings }: Step<never, unknown>,
): number | undefined {
  const attemptsMax = settings.max_retries ?? (failure.retryAfterMs === undefined ? 1 : 2);
  const waitMs = failure.retryAfterMs ?? RETRY_PAUSE_MS * attempts;
  const worthIt = failure.transient && attempts < attemptsMax && waitMs <= RETRY_WAIT_MS_MAX;
  return worthIt ? waitMs : undefined;
}

function attempt<Request, Output>(
  { chain, request, tenancy, signal, meter }: ChainRun<Request, Output>,
  step: Step<Request, Output>,
  account: Account,
): Promise<Served<Output> | ProviderFailure> {
  const { adapter, settings } = step;
  const model = modelOf(step);
  const labels = { provider: adapter.provider, chain: chain.name };
  const attributes = {
    'gen_ai.operation.name': adapter.operation ?? chain.name,
    'gen_ai.provider.name': factsOf(adapter.provider).telemetryName ?? adapter.provider,
    ...(model && { 'gen_ai.request.model': model }),
    [ATTRIBUTE.tenant]: tenancy.snapshot.tenant,
  };
  const timeoutMs = settings.timeout === undefined ? chain.timeoutMs : settings.timeout * 1000;
  const name = `${chain.name} ${adapter.provider}`;

  return inSpan(name, { kind: SpanKind.CLIENT, attributes }, async (span) => {
    signal.throwIfAborted();
    const limit = new AbortController();
    const late = `timed out after ${timeoutMs / 1000} s`;
    const timer = setTimeout(() => limit.abort(new Fault('timeout', late)), timeoutMs);
    const http = new ProviderHttp(
      account,
      AbortSignal.any([signal, limit.signal]),
      settings.params,
    );
    const started = performance.now();
    let outcome = 'ended';
    try {
      const notes: string[] = [];
      const note = (sentence: string): void => void notes.push(sentence);
      const output = await adapter.run(request, { http, model, settings, note });
      outcome = 'ok';
      return { output, notes };
    } catch (error) {
      signal.throwIfAborted();
      const failure = error === limit.signal.reason ? new ProviderFailure('timeout', late) : error;
      if (!(failure instanceof ProviderFailure)) throw error;
      outcome = failure.kind;
      markFailed(span, failure.kind);
      return failure;
    } finally {
      clearTimeout(timer);
      const seconds = (performance.now() - started) / 1000;
      recordAttempt(span, labels, { outcome, seconds, usage: http.usage });
      const { inputTokens: input_tokens, outputTokens: output_tokens } = http.usage;
      const units = { ...http.billed, input_tokens, output_tokens };
      meter?.({ provider: adapter.provider, model, units });
    }
  });
}
