import { ProviderFailure } from '../chain/provider-failure.ts';
import { duckDuckGoRegion } from './locales.ts';
import {
  dateRange,
  noteUnused,
  PERIODS,
  type SearchAdapter,
  type SearchHit,
} from './search.types.ts';

const PAGE_BYTES_MAX = 1024 * 1024;
const ORIGIN = 'https://duckduckgo.com';
const HEADERS = {
  'content-type': 'application/x-www-form-urlencoded',
  'user-agent': 'Mozilla/5.0 (compatible; Toolplane)',
};

const blocked = (): ProviderFailure =>
  new ProviderFailure('blocked', 'blocked by a bot challenge. Set a key for Exa, Tavily or Brave');

export const duckDuckGo: SearchAdapter = {
  provider: 'duckduckgo',
  async run(asked, attempt) {
    const { http } = attempt;
    const { query, freshness = '' } = asked;
    const { region, used } = duckDuckGoRegion(asked);
    noteUnused(asked, used, attempt);
    const range = dateRange(freshness);
    const period = range ? `${range.from}..${range.to}` : PERIODS[freshness]?.name[0];
    const form = new URLSearchParams({
      // A word that starts with "!" would be a redirect to another site's search.
      q: query.replace(/(^|\s)!+(?=\S)/g, '$1'),
      b: '',
      kl: region,
      ...(period && { df: period }),
    });
    const request = { headers: HEADERS, body: form.toString(), bytesMax: PAGE_BYTES_MAX };
    const reply = await http.send('/html/', request);
    if (reply.status === 202 || reply.status === 403) throw blocked();
    if (reply.status >= 300) throw http.failureOf(reply);
    return readResults(reply.body.toString());
  },
};

async function readResults(html: string): Promise<SearchHit[]> {
  const { parseHTML } = await import('linkedom');
  const { document } = parseHTML(html);
  if (document.querySelector('#challenge-form, [class*="anomaly-modal"]')) throw blocked();
  const hits: SearchHit[] = [];
  for (const result of document.querySelectorAll('.web-result, .result')) {
    const link = result.querySelector('a.result__a, h2 a');
    const href = link?.getAttribute('href');
    if (!href || !URL.canParse(href, ORIGIN) || result.classList.contains('result--ad')) continue;
    const url = new URL(href, ORIGIN);
    hits.push({
      title: link?.textContent ?? '',
      url: (url.origin === ORIGIN && url.searchParams.get('uddg')) || url.href,
      snippet: result.querySelector('.result__snippet')?.textContent ?? '',
    });
  }
  if (hits.length === 0 && !document.querySelector('#links, .no-results')) {
    throw new ProviderFailure('bad_reply', 'its reply is not a page of results');
  }
  return hits;
}
