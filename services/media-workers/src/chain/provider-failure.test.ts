import { expect, it } from '@jest/globals';
import { z } from 'zod';
import { FeishuClient } from '../chat/feishu-client.ts';
import { Bench } from '../testing/bench.ts';
import { callMiniMax } from '../vendors/minimax-protocol.ts';
import { accountOf } from './provider-account.ts';
import { ProviderHttp } from './provider-http.ts';

const bench = new Bench();
const answer = z.object({ answer: z.string() });

function httpOf(provider: string) {
  bench.giveKeys(provider);
  const account: any = accountOf({ snapshot: bench.snapshot, secrets: bench.secrets }, provider);
  return new ProviderHttp(account.value, new AbortController().signal);
}

it.each<[string, number, object, object]>([
  ['gemini', 400, { details: [{ reason: 'API_KEY_INVALID' }] }, { kind: 'account' }],
  ['gemini', 400, { status: 'INVALID_ARGUMENT' }, { kind: 'rejected' }],
  ['gemini', 429, { details: [{}, { retryDelay: '37.5s' }] }, { retryAfterMs: 37_500 }],
  ['openai', 429, { code: 'insufficient_quota' }, { kind: 'account' }],
  ['dashscope', 429, { code: 'insufficient_quota' }, { kind: 'rate_limited' }],
  ['dashscope', 400, { code: 'Arrearage' }, { kind: 'account' }],
  ['byteplus', 404, { code: 'ModelNotOpen' }, { kind: 'account' }],
  ['brave', 422, { code: 'SUBSCRIPTION_TOKEN_INVALID' }, { kind: 'account' }],
  ['openrouter', 403, { metadata: { flagged_input: 'x' } }, { kind: 'rejected' }],
  ['openrouter', 200, { code: 429, message: 'Slow down' }, { kind: 'rate_limited' }],
])('takes %s under %i with %j for %j', async (provider, status, error, failure) => {
  bench.fake.on(`GET /${provider}/ask`, { status, json: { error } });
  await expect(httpOf(provider).get('/ask', answer)).rejects.toMatchObject(failure);
});

it.each([
  [[1024, 1033], 'unavailable'],
  [[1039, 2045], 'rate_limited'],
  [[2049, 2056], 'account'],
  [[1026, 2013], 'rejected'],
])("takes MiniMax's codes %j for %s", async (codes, kind) => {
  for (const status_code of codes) {
    bench.fake.on('GET /minimax/ask', { json: { base_resp: { status_code } } });
    const asking = callMiniMax(httpOf('minimax'), '/ask', undefined, answer);
    await expect(asking).rejects.toMatchObject({ kind });
  }
});

it("knows Feishu's rate limit under HTTP 400, and its wait", async () => {
  bench.fake.on('POST /feishu/open-apis/auth/v3/tenant_access_token/internal', {
    status: 400,
    headers: { 'x-ogw-ratelimit-reset': '52' },
    json: { code: 99991400 },
  });
  await expect(new FeishuClient().token(httpOf('feishu'), 'app')).rejects.toMatchObject({
    kind: 'rate_limited',
    retryAfterMs: 52_000,
  });
});
