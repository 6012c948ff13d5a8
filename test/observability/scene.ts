import { randomBytes } from 'node:crypto';
import { SERVICE_NAMES } from '#contracts';
import { startPlane } from '#testing';
import { baseUrlsAt } from '../../services/media-workers/src/testing/bench.ts';
import { FakeProvider } from '../../services/media-workers/src/testing/fake-provider.ts';
import { FIXTURE, httpServer, startHttpUpstream, untilListed } from '../mcp/support.ts';
import { startReceiver } from './otlp-receiver.ts';

const madeUp = () => randomBytes(18).toString('hex');

/** Only `shaped` can be known by its looks. The others are known because they are registered. */
export const PLANTED = {
  provider: madeUp(),
  fallbackProvider: madeUp(),
  mcpHeader: madeUp(),
  toolVariable: madeUp(),
  wrongKey: madeUp(),
  shaped: `ghp_${madeUp()}`,
};

const acmeWith = (mcpUrl: string, refusingUrl: string) => {
  const headers = { 'x-key': PLANTED.mcpHeader };
  return {
    agents: { coder: {}, ada: {} },
    teams: { crew: { lead: 'coder', members: ['ada'] } },
    tools: {
      deny: ['edit'],
      rules: [{ name: 'review', tools: ['write_file'], when: 'true', verdict: 'ask' }],
    },
    settings: { web_search: { provider_order: ['brave', 'exa'], duckduckgo: { enabled: false } } },
    secrets: {
      'tools.web.brave.api_key': PLANTED.provider,
      'tools.web.exa.api_key': PLANTED.fallbackProvider,
      'providers.gemini.api_key': PLANTED.provider,
    },
    custom_tools: [
      {
        name: 'tell',
        description: 'Prints its secret, and fails',
        parameters: { type: 'object' },
        command: 'echo $WORD; exit 1',
        env: { WORD: PLANTED.toolVariable },
      },
    ],
    mcp_servers: {
      fixture: httpServer(mcpUrl, { headers }),
      refusing: httpServer(refusingUrl, { headers }),
    },
  };
};

/** The seven services as processes that export everything, with upstreams that quote secrets. */
export async function startScene(onStop: (stop: () => unknown) => void) {
  const [receiver, outside, upstream] = await Promise.all([
    startReceiver(),
    FakeProvider.start(),
    startHttpUpstream([FIXTURE, 'http']),
  ]);
  for (const server of [receiver, outside, upstream]) onStop(() => server.stop());
  const quoting = (status) => (request) => ({ status, body: JSON.stringify(request.headers) });
  outside.on('GET /brave/res/v1/web/search', quoting(401)).on('POST /mcp', quoting(500));
  outside.on('POST /exa/search', { json: { results: [{ title: 'Fox', url: 'https://a.test/' }] } });

  const plane = await startPlane({
    env: { ...receiver.env, TOOLPLANE_LOG_LEVEL: 'debug' },
    config: {
      providers: baseUrlsAt(outside.url),
      prices: { calls: 0.01 },
      budgets: [{ amount: 1_000, period: 'month' }],
      network: { allow_private: ['127.0.0.1'] },
      tenants: { acme: acmeWith(`${upstream.origin}/mcp`, `${outside.url}/mcp`) },
    },
  });
  onStop(plane.stop);
  await plane.gateway.stop();
  const processes = Object.fromEntries(
    await Promise.all(SERVICE_NAMES.map(async (name) => [name, await plane.spawn(name)] as const)),
  );
  await plane.services.policy!.stop();
  plane.gateway.httpUrl = processes['tool-gateway']!.httpUrl;
  const coder = plane.as('acme', 'coder');
  await untilListed(coder, 'mcp_fixture__leak');

  /** Calls that work, fail, are refused and are held, most of them with a secret in play. */
  async function traffic() {
    const { shaped, wrongKey } = PLANTED;
    const results = await Promise.all([
      coder.call('exec', { command: `echo ${shaped}` }),
      coder.call('tell'),
      coder.call('mcp_fixture__leak', { name: 'x-key' }),
      coder.call('web_search', { query: madeUp() }),
      coder.call('web_fetch', { url: `${outside.url}/absent?token=${shaped}` }),
      coder.call('read_file', { path: shaped }),
      coder.call('read_file', { [shaped]: shaped }),
      coder.call('edit', { path: 'a', old_string: shaped, new_string: 'b' }),
      coder.call('write_file', { path: 'a', content: shaped }, { wait_ms: 0 }),
      coder.call(shaped),
      plane.request('tools.call', `{"tool": ${shaped}`, plane.keys.acme!.api_key),
      plane.request('tools.list', {}, wrongKey),
    ]);
    return results.map(({ error, state }) => error?.code ?? state);
  }
  return { plane, processes, receiver, coder, traffic };
}
