import { connect } from '#client';
import { Tools } from '#contracts';
import { KIB, limitsOf, list, sized, text } from './limit.ts';
import type { Stage } from './stage.ts';

export function callLimits(stage: Stage) {
  const { atMost } = limitsOf('limits.md');
  const message = (bytes: number) =>
    sized(bytes, (padding) => ({ tool: 'datetime', context: { agent_id: 'lead' }, padding }));
  atMost('A message, encoded | 900 KiB', 900 * KIB, /^too_large/, (n) =>
    stage.plane.request('tools.call', message(n), stage.plane.keys.acme!.api_key),
  );
  atMost('900 KiB', 900 * KIB, /^too_large/, async (n) => {
    const request = { key: stage.plane.keys.acme!.api_key, body: message(n) };
    return (await stage.plane.http('POST', '/v1/tools/call', request)).body;
  });
  // Two bytes a character, so that a count of characters would not pass.
  const id = (bytes: number) => 'é'.repeat(bytes >> 1) + text(bytes % 2);
  atMost('An id, or a value in `context` | 255 bytes', 255, /^bad_request.*call_id/, (n) =>
    stage.fresh().call('datetime', {}, { call_id: id(n) }),
  );
  atMost('a value in `context` | 255 bytes', 255, /^bad_request.*user_id/, (n) =>
    stage.fresh({ user_id: id(n) }).call('list_files'),
  );
  atMost('`context.allow` | 1,000', 1_000, /^bad_request/, (n) =>
    stage.fresh({ allow: list(n, () => 'datetime') }).call('datetime'),
  );
  atMost('64 levels', 64, /^invalid_arguments.*64 levels/, (n) => {
    const params = JSON.parse(`${'{"a":'.repeat(n - 1)}1${'}'.repeat(n - 1)}`);
    return stage.check('use_skill', { name: 'a', params });
  });
  atMost('Calls in a batch | 128', 128, /^too_large/, (n) =>
    stage.fresh().ask('tools.batch', { calls: list(n, () => ({ tool: 'datetime' })) }),
  );

  limitsOf('client.md').atMost(
    'One message | 900 KiB',
    900 * KIB,
    /Send it in parts/,
    async (n) => {
      const client = await connect({
        url: stage.plane.gateway.httpUrl,
        key: stage.plane.keys.acme!.api_key,
      });
      const sent = client.request(Tools.check, message(n) as any);
      return sent.catch((error) => ({ error })).finally(() => client.close());
    },
  );

  const web = limitsOf('web.md');
  web.atMost('400 characters', 400, /^invalid_arguments/, (n) =>
    stage.check('web_search', { query: text(n) }),
  );
  web.atMost('400 characters; 20', 20, /^invalid_arguments/, (count) =>
    stage.check('web_search', { query: 'a', count }),
  );
}
