import { z } from 'zod';
import type { ProviderStatus } from '#contracts';
import { type Account, secretOf, type Tenancy } from '../chain/provider-account.ts';
import { factsOf } from '../chain/provider-catalogue.ts';
import { networkFailure } from '../chain/provider-failure.ts';
import { ProviderHttp } from '../chain/provider-http.ts';
import { appIdSecret, FEISHU_CHANNELS, FeishuClient } from '../chat/feishu-client.ts';
import { TelegramClient } from '../chat/telegram-client.ts';
import { edgeSpeech } from '../generation/speech/edge-speech.adapter.ts';
import { searchChain } from '../search/search-chain.ts';
import { callMiniMax } from '../vendors/minimax-protocol.ts';

const PROBE_MS_MAX = 10_000;

export type ProbeOutcome = Pick<ProviderStatus, 'state' | 'detail' | 'latency_ms'>;

/** Contacts a provider with the tenant's key. Nothing is generated; a search uses one query. */
export async function probe(tenancy: Tenancy, account: Account): Promise<ProbeOutcome> {
  const started = performance.now();
  const outcome = await contact(
    tenancy,
    new ProviderHttp(account, AbortSignal.timeout(PROBE_MS_MAX)),
  ).then(
    () => ({ state: 'ok', detail: '' }),
    (error: unknown) => ({ state: 'failed', detail: networkFailure(error).describe(account.key) }),
  );
  return { ...outcome, latency_ms: Math.round(performance.now() - started) };
}

function contact(tenancy: Tenancy, http: ProviderHttp): Promise<unknown> {
  const { provider } = http.account;
  const attempt = { http, model: '', settings: {}, note: (): void => undefined };
  const search = searchChain.adapters.find((adapter) => adapter.provider === provider);
  if (search) return search.run({ query: 'test', count: 1 }, attempt);
  if (provider === 'edge') return edgeSpeech.run({ text: 'Test.' }, attempt);
  if (provider === 'telegram') return new TelegramClient(http).getMe();
  if (FEISHU_CHANNELS.some((channel) => channel === provider)) {
    return new FeishuClient().token(http, secretOf(tenancy, appIdSecret(provider)));
  }
  const path = factsOf(provider).probePath ?? '';
  const anyJson = z.union([z.array(z.unknown()), z.object({ error: z.never().optional() })]);
  if (provider === 'minimax') return callMiniMax(http, path, undefined, anyJson);
  return http.get(path, anyJson);
}
