import { describe, expect, it } from '@jest/globals';
import { Bench, keyOf } from '../testing/bench.ts';

const bench = new Bench();
const DUCK = 'POST /duckduckgo/html/';
const BRAVE = 'GET /brave/res/v1/web/search';
const search = (args = {}) => bench.call('web_search', { query: 'rust vec', ...args });
const tried = () => bench.fake.lines.map((line) => line.split('/')[1]);
const braveResults = (count: number) => {
  const result = {
    title: 'Vec<T>',
    url: 'https://a.test/',
    description: '<strong>A</strong> &amp; B',
  };
  return { json: { web: { results: Array.from({ length: count }, () => result) } } };
};

describe('adapters', () => {
  it('Exa', async () => {
    bench.giveKeys('exa');
    const results = [{ title: null, url: 'https://a.test/', highlights: ['one', 'two'] }];
    bench.fake.on('POST /exa/search', { json: { results } });
    const { forLlm } = await search({ freshness: '2026-01-01to2026-02-01' });
    expect(bench.fake.seen[0]!.headers['x-api-key']).toBe(keyOf('exa'));
    expect(bench.fake.seen[0]!.json).toEqual({
      query: 'rust vec',
      numResults: 5,
      type: 'auto',
      contents: { highlights: true },
      startPublishedDate: '2026-01-01T00:00:00.000Z',
      endPublishedDate: '2026-02-01T23:59:59.999Z',
    });
    expect(forLlm).toMatch(
      /^<<<EXTERNAL_UNTRUSTED[^]*1\. https:\/\/a.test\/\n.*\n {3}one … two\n<<<END/,
    );
  });

  it('Tavily', async () => {
    bench.giveKeys('tavily');
    const results = [{ title: 'T', url: 'https://a.test/', content: 'words', score: 1 }];
    bench.fake.on('POST /tavily/search', { json: { results } });
    expect((await search({ count: 2, freshness: 'pw' })).forLlm).toContain('words');
    expect(bench.fake.seen[0]!.headers.authorization).toBe(`Bearer ${keyOf('tavily')}`);
    expect(bench.fake.seen[0]!.json).toEqual({
      query: 'rust vec',
      max_results: 2,
      search_depth: 'basic',
      time_range: 'week',
    });
  });

  it('Brave', async () => {
    bench.giveKeys('brave');
    bench.fake.on(BRAVE, braveResults(1), { json: { type: 'search' } });
    expect((await search({ country: 'DE' })).forLlm).toContain(
      'Vec<T>\n   https://a.test/\n   A & B',
    );
    expect(bench.fake.seen[0]).toMatchObject({
      line: `${BRAVE}?q=rust+vec&country=DE&count=5&text_decorations=false`,
      headers: { 'x-subscription-token': keyOf('brave'), accept: 'application/json' },
    });
    expect((await search()).forLlm).toMatch(/^No results/);
  });

  it('DuckDuckGo', async () => {
    const result = (classes: string, href: string) =>
      `<div class="result web-result ${classes}"><h2><a class="result__a" href="${href}">T</a></h2>
       <a class="result__snippet">the <b>words</b></a></div>`;
    const results = [
      result('result--ad', 'https://advert.test/'),
      result('', '//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.test%2F%3Fx%3D1&amp;rut=9'),
      result('', 'https://b.test/'),
    ];
    bench.fake.on(DUCK, {
      body: `<html><body><div id="links">${results.join('')}</div></body></html>`,
    });
    const { structured, forLlm } = await search({ query: '!w rust', freshness: 'pd' });
    expect(String(bench.fake.seen[0]!.bytes)).toBe('q=w+rust&b=&kl=wt-wt&df=d');
    expect(structured).toMatchObject({ urls: ['https://a.test/?x=1', 'https://b.test/'] });
    expect(forLlm).toContain('the words');
  });

  it.each([200, 202, 403])('reports a bot challenge under HTTP %i as blocked', async (status) => {
    bench.fake.on(DUCK, {
      status,
      body: '<html><body><form id="challenge-form"></form></body></html>',
    });
    expect((await search()).error?.message).toContain('duckduckgo: blocked by a bot challenge');
  });

  it('tells an empty page of results from a page that is none', async () => {
    bench.fake.on(
      DUCK,
      { body: '' },
      { body: '<div id="links"><div class="no-results"></div></div>' },
    );
    expect((await search()).error?.message).toContain('not a page of results');
    expect((await search()).forLlm).toMatch(/^No results/);
  });
});

describe('countries and languages', () => {
  it.each([
    [
      { search_lang: 'ja', country: 'jp', ui_lang: 'ja' },
      'country=JP&search_lang=jp&ui_lang=ja-JP',
    ],
    [{ search_lang: 'jp' }, 'search_lang=jp'],
    [{ search_lang: 'zh' }, 'search_lang=zh-hans'],
    [{ search_lang: 'zh', country: 'GB' }, 'country=GB&search_lang=zh-hans'],
    [{ search_lang: 'zh', country: 'HK' }, 'country=HK&search_lang=zh-hant'],
    [{ search_lang: 'zh_TW' }, 'search_lang=zh-hant'],
    [{ search_lang: 'zh-hant' }, 'search_lang=zh-hant'],
    [{ search_lang: 'pt' }, 'search_lang=pt-br'],
    [{ search_lang: 'pt', country: 'PT' }, 'country=PT&search_lang=pt-pt'],
    [{ search_lang: 'en-US', ui_lang: 'tlh' }, 'search_lang=en'],
    [{ search_lang: 'no', country: 'UK' }, 'country=GB&search_lang=nb'],
  ])('%j reaches Brave as %s', async (args, sent) => {
    bench.giveKeys('brave');
    bench.fake.on(BRAVE, braveResults(1));
    expect((await search(args)).forLlm).not.toContain('cannot search by');
    expect(bench.fake.lines).toEqual([
      `${BRAVE}?q=rust+vec&${sent}&count=5&text_decorations=false`,
    ]);
  });

  it.each([
    [{ country: 'DE' }, 'de-de'],
    [{ country: 'GB', search_lang: 'en' }, 'uk-en'],
    [{ search_lang: 'ja' }, 'jp-jp'],
    [{ country: 'ca', search_lang: 'fr' }, 'ca-fr'],
    [{ country: 'KE' }, 'wt-wt'],
  ])('%j reaches DuckDuckGo as %s', async (args, region) => {
    await search(args);
    expect(String(bench.fake.seen[0]!.bytes)).toContain(`&kl=${region}`);
  });

  it.each(['exa', 'tavily', 'brave', 'duckduckgo'])('that %s lacks are named', async (provider) => {
    if (provider !== 'duckduckgo') bench.giveKeys(provider);
    bench.fake.on(BRAVE, braveResults(1)).on(DUCK, { body: '<div id="links"></div>' });
    bench.fake.on(`POST /${provider}/search`, { json: { results: [] } });
    const { forLlm } = await search({ country: 'KE', search_lang: 'sw' });
    expect(forLlm).toContain(`[${provider} cannot search by country "KE".`);
    expect(forLlm).toContain(`[${provider} cannot search by search_lang "sw".`);
    expect(bench.fake.lines[0]).not.toMatch(/country|search_lang/);
  });

  it('dates that cannot be are refused, and a long query skips Brave', async () => {
    for (const freshness of ['2026-02-30to2026-03-01', '2026-03-01to2026-02-01'])
      expect((await search({ freshness })).error?.code).toBe('invalid_arguments');
    bench.giveKeys('brave');
    expect((await search({ query: 'a '.repeat(51) })).forLlm).toContain('at most 50 words');
    expect(tried()).toEqual(['duckduckgo']);
  });
});

describe('settings', () => {
  it.each([
    [{}, 'exa tavily brave duckduckgo'],
    [{ provider_order: ['bing', 'brave', 'brave'] }, 'brave exa tavily duckduckgo'],
    [{ provider_order: ['duckduckgo', 'tavily'] }, 'tavily exa brave duckduckgo'],
    [
      { provider_order: ['brave', 'exa'], exa: { enabled: false }, duckduckgo: { enabled: false } },
      'brave tavily duckduckgo',
    ],
  ])('%j tries %s', async (settings, order) => {
    bench.giveKeys('exa', 'tavily', 'brave');
    bench.set('web_search', settings);
    await search();
    expect(tried().join(' ')).toBe(order);
  });

  it.each([
    [undefined, 7],
    [2, 2],
    [9, 7],
  ])('max_results 7 with count %s gives %i', async (count, expected) => {
    bench.giveKeys('brave');
    bench.set('web_search', { brave: { max_results: 7 } });
    bench.fake.on(BRAVE, braveResults(10));
    expect((await search({ count })).structured).toHaveProperty('urls.length', expected);
    expect(bench.fake.lines[0]).toContain(`count=${expected}`);
  });
});

it('caches successes for one user of one tenant, its settings and fifteen minutes', async () => {
  bench.giveKeys('brave');
  bench.fake.on(BRAVE, { status: 500 }, braveResults(1));
  const isCached = async () => ((await search()).structured as any).cached;
  expect((await search()).error).toBeDefined();
  expect([await isCached(), await isCached()]).toEqual([false, true]);
  bench.user = 'another';
  expect(await isCached()).toBe(false);
  bench.now += 15 * 60_000;
  expect(await isCached()).toBe(false);
  bench.set('web_search', { brave: { max_results: 1 } });
  expect(await isCached()).toBe(false);
  bench.tenant = 'other';
  expect(await isCached()).toBe(false);
});
