import { describe, expect, it } from '@jest/globals';
import { Fault } from '#contracts';
import { Bench, keyOf } from '../testing/bench.ts';
import { FAILURES_IN_A_ROW_MAX, REST_MS } from './provider-breaker.ts';
import { retryAfterMsOf } from './provider-failure.ts';

const bench = new Bench();
const EXA = 'POST /exa/search';
const TAVILY = 'POST /tavily/search';
const found = { json: { results: [{ title: 'T', url: 'https://a.test/' }] } };
let searches = 0;
const search = (signal?: AbortSignal) =>
  bench.call('web_search', { query: `query ${++searches}` }, { signal });
const triesAt = (line: string) => bench.fake.lines.filter((seen) => seen === line).length;

it('lists each provider and why, without a key that one of them echoed', async () => {
  bench.giveKeys('exa', 'tavily');
  bench.set('web_search', { tavily: { enabled: false } });
  bench.fake.on(EXA, { status: 401, json: { error: `Bad key ${keyOf('exa')}` } });
  expect((await search()).error).toEqual({
    code: 'tool_failed',
    message: [
      'No provider could serve web_search:',
      '- exa: HTTP 401 Bad key [REDACTED]',
      '- tavily: switched off in settings',
      '- brave: no key (set the secret tools.web.brave.api_key)',
      '- duckduckgo: HTTP 404',
    ].join('\n'),
  });
});

it.each([
  ['silence', { hang: true }],
  ['a page of HTML', { body: '<html>Gateway</html>' }],
  ['an error under 200', { json: { error: { message: 'no' } } }],
  ['a redirect', { status: 307, headers: { location: '/elsewhere' } }],
])('moves on after %s, and stops at the first success', async (_name, reply) => {
  bench.giveKeys('exa', 'tavily', 'brave');
  bench.set('web_search', { exa: { timeout: 0.5 } });
  bench.fake.on(EXA, reply).on(TAVILY, found);
  expect((await search()).structured).toMatchObject({ provider: 'tavily' });
  expect(bench.fake.lines.filter((line) => line !== EXA)).toEqual([TAVILY]);
});

it('tries no other provider once the call is cancelled', async () => {
  const controller = new AbortController();
  bench.giveKeys('exa', 'tavily');
  bench.fake.on(EXA, () => {
    controller.abort(new Fault('cancelled', 'Cancelled.'));
    return { hang: true };
  });
  expect((await search(controller.signal)).error?.code).toBe('cancelled');
  expect(bench.fake.lines).toEqual([EXA]);
});

describe('Retry-After', () => {
  const limited = (seconds: string) => ({ status: 429, headers: { 'retry-after': seconds } });

  it('is waited out when short', async () => {
    bench.giveKeys('exa');
    bench.fake.on(EXA, limited('0'), found);
    expect((await search()).structured).toMatchObject({ provider: 'exa' });
  });

  it('rests the provider when long', async () => {
    bench.giveKeys('exa');
    bench.fake.on(EXA, limited('120'), found);
    await search();
    bench.now += 119_000;
    expect((await search()).forLlm).toContain('exa: not tried for another 1 s, after: HTTP 429');
    bench.now += 1_000;
    expect((await search()).error).toBeUndefined();
  });

  it('never repeats a paid request', async () => {
    bench.giveKeys('openai');
    bench.set('create_image', { openai: { max_retries: 3 } });
    bench.fake.on('POST /openai/images/generations', limited('0'));
    expect((await bench.call('create_image', { prompt: 'a' })).forLlm).toContain('HTTP 429');
    expect(bench.fake.seen).toHaveLength(1);
  });

  it('may be a date', () => {
    expect(retryAfterMsOf('Thu, 01 Jan 1970 00:01:00 GMT', 15_000)).toBe(45_000);
    expect(retryAfterMsOf('soon')).toBeUndefined();
  });
});

describe('the breaker', () => {
  async function failRepeatedly(status: number) {
    bench.giveKeys('exa');
    bench.fake.on(EXA, { status });
    for (let call = 0; call < FAILURES_IN_A_ROW_MAX + 2; call += 1) await search();
  }

  it('opens, lets one call through after the rest, and closes on its success', async () => {
    await failRepeatedly(500);
    expect(triesAt(EXA)).toBe(FAILURES_IN_A_ROW_MAX);
    bench.now += REST_MS;
    await Promise.all([search(), search(), search()]);
    expect(triesAt(EXA)).toBe(FAILURES_IN_A_ROW_MAX + 1);
    bench.now += REST_MS;
    bench.fake.on(EXA, found);
    await search();
    await search();
    expect(triesAt(EXA)).toBe(FAILURES_IN_A_ROW_MAX + 3);
  });

  it('does not count requests that were themselves at fault', async () => {
    await failRepeatedly(400);
    expect(triesAt(EXA)).toBe(FAILURES_IN_A_ROW_MAX + 2);
  });

  it.each([
    ['a new key', () => bench.giveSecret('tools.web.exa.api_key', 'another')],
    ['another tenant', () => (bench.tenant = 'other')],
  ])('stays closed for %s', async (_name, change) => {
    await failRepeatedly(401);
    change();
    bench.fake.on(EXA, found);
    expect((await search()).error).toBeUndefined();
  });
});
