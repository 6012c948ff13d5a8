import { z } from 'zod';
import { headOf } from '#contracts';
import { type ChainSettings, providerOrder } from '../chain/chain-settings.ts';
import { searchProviderSettings, stepsOf } from '../chain/chain-settings.ts';
import type { Chain, Step } from '../chain/chain.types.ts';
import { brave } from './brave.adapter.ts';
import { duckDuckGo } from './duckduckgo.adapter.ts';
import { exa } from './exa.adapter.ts';
import type { SearchAdapter, SearchHit, SearchRequest } from './search.types.ts';
import { tavily } from './tavily.adapter.ts';

export const RESULT_COUNT_MAX = 20;
const RESULT_COUNT_DEFAULT = 5;
const TITLE_LENGTH_MAX = 300;
const SNIPPET_LENGTH_MAX = 1_000;
const URL_LENGTH_MAX = 8_192;

/** Without a count, each provider gives its own `max_results`. */
export type Search = Omit<SearchRequest, 'count'> & { count?: number };

function oneLine(text: string, lengthMax: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > lengthMax ? `${headOf(line, lengthMax - 1)}…` : line;
}

function bounded(adapter: SearchAdapter): Chain<Search, SearchHit[]>['adapters'][number] {
  return {
    provider: adapter.provider,
    declines: (search, model) => adapter.declines?.({ ...search, count: 1 }, model),
    async run(search, attempt) {
      const { max_results } = attempt.settings;
      const wanted = search.count ?? max_results ?? RESULT_COUNT_DEFAULT;
      const count = Math.min(wanted, max_results ?? wanted, RESULT_COUNT_MAX);
      const hits = await adapter.run({ ...search, count }, attempt);
      attempt.http.billed = { searches: 1 };
      if (search.count !== undefined && count < wanted) {
        attempt.note(`The settings allow at most ${count} results for a search.`);
      }
      // Part of a URL would lead elsewhere.
      const whole = hits.filter(({ url }) => url.length <= URL_LENGTH_MAX);
      return whole.slice(0, count).map(({ title, url, snippet }) => ({
        title: oneLine(title || url, TITLE_LENGTH_MAX),
        url: oneLine(url, URL_LENGTH_MAX),
        snippet: oneLine(snippet, SNIPPET_LENGTH_MAX),
      }));
    },
  };
}

export const searchChain: Chain<Search, SearchHit[]> = {
  name: 'web_search',
  adapters: [exa, tavily, brave, duckDuckGo].map(bounded),
  timeoutMs: 10_000,
};

export const searchSettings = z.strictObject({
  provider_order: providerOrder,
  exa: searchProviderSettings.optional(),
  tavily: searchProviderSettings.optional(),
  brave: searchProviderSettings.optional(),
  duckduckgo: searchProviderSettings.optional(),
});

/** DuckDuckGo is always the final fallback: it can be neither switched off nor moved. */
export function searchSteps(settings: ChainSettings): Step<Search, SearchHit[]>[] {
  const order = settings.provider_order?.filter((name) => name !== duckDuckGo.provider);
  return stepsOf(searchChain, { ...settings, provider_order: order }).map((step) =>
    step.adapter.provider === duckDuckGo.provider
      ? { ...step, settings: { ...step.settings, enabled: true } }
      : step,
  );
}
