import { ok, type Result } from '#contracts';
import type { ChainRunner } from './chain-runner.ts';
import type { Tenancy } from './provider-account.ts';
import type { ProviderHttp } from './provider-http.ts';

const SINGLE_CALL_MS_MAX = 100_000;

/** A job that only one provider can do, with the chain's timeout, breaker and telemetry. */
export async function withProvider<Output>(
  runner: ChainRunner,
  job: { name: string; provider: string; tenancy: Tenancy; signal: AbortSignal },
  work: (http: ProviderHttp) => Promise<Output>,
): Promise<Result<Output>> {
  const { name, provider, tenancy, signal } = job;
  const answer = await runner.run<undefined, Output>({
    chain: { name, adapters: [], timeoutMs: SINGLE_CALL_MS_MAX },
    steps: [
      { adapter: { provider, run: (_, { http }) => work(http) }, settings: { max_retries: 1 } },
    ],
    request: undefined,
    tenancy,
    signal,
  });
  return answer.ok ? ok(answer.value.output) : answer;
}
