import { z } from 'zod';
import { ok } from '#contracts';
import { defineTool, markUntrusted, type ToolOutput } from '#tool-kit';
import { type Answer, type ChainRunner, withNotes } from '../chain/chain-runner.ts';
import { accountOf } from '../chain/provider-account.ts';
import type { SearchCache } from './search-cache.ts';
import { RESULT_COUNT_MAX, searchChain, searchSettings, searchSteps } from './search-chain.ts';
import { dateRange, type SearchHit } from './search.types.ts';

function isPossible(freshness: string): boolean {
  const range = dateRange(freshness);
  if (!range) return true;
  return range.from <= range.to && z.iso.date().array().safeParse([range.from, range.to]).success;
}

export const webSearchTool = defineTool({
  name: 'web_search',
  description: 'Search the web. Returns titles, URLs and snippets; read a page with web_fetch.',
  capability: 'read-only',
  groups: ['web'],
  aliases: ['WebSearch'],
  timeoutMs: 120_000,
  input: z.strictObject({
    query: z.string().trim().min(1).max(400),
    count: z.int().min(1).max(RESULT_COUNT_MAX).optional().describe('5 unless given.'),
    country: z.string().max(8).optional().describe('A two-letter code, such as US.'),
    search_lang: z.string().max(16).optional().describe('The language of results, such as en.'),
    ui_lang: z.string().max(16).optional().describe('Such as en-US.'),
    freshness: z
      .string()
      .regex(/^(pd|pw|pm|py|\d{4}-\d\d-\d\dto\d{4}-\d\d-\d\d)$/)
      .refine(isPossible, 'must name two dates that exist, the earlier first')
      .optional()
      .describe('The past day, week, month or year (pd, pw, pm, py), or YYYY-MM-DDtoYYYY-MM-DD.'),
  }),
  settings: searchSettings,
  async run(request, context, uses: { runner: ChainRunner; searches: SearchCache }) {
    const { snapshot, settings, signal, meter } = context;
    const tenancy = await uses.runner.tenancy(snapshot);
    const steps = searchSteps(settings);
    // A change of settings, keys or base URLs is in force at once, whatever was cached.
    const accounts = steps.map(({ adapter }) => {
      const account = accountOf(tenancy, adapter.provider);
      return account.ok && [account.value.baseUrl, account.value.key];
    });
    // A hit would tell one user what another has searched for.
    const { agent_id, user_id } = context.caller.context;
    const search = [agent_id, user_id, request, settings, accounts];
    const cached = uses.searches.get(snapshot.tenant, search);
    if (cached) return ok(present(cached, true));

    const answer = await uses.runner.run({
      chain: searchChain,
      steps,
      request,
      tenancy,
      signal,
      meter,
    });
    if (!answer.ok) return answer;
    uses.searches.set(snapshot.tenant, search, answer.value);
    return ok(present(answer.value, false));
  },
});

function present(
  { provider, output: hits, notes }: Answer<SearchHit[]>,
  cached: boolean,
): ToolOutput {
  // Titles and snippets stay out of `structured`, where they would lack the untrusted mark.
  const structured = { provider, cached, urls: hits.map(({ url }) => url) };
  if (hits.length === 0) {
    const none = `No results from ${provider}. Try other or fewer words.`;
    return { forLlm: withNotes(none, notes), structured };
  }
  const entries = hits.map(({ title, url, snippet }, index) =>
    `${index + 1}. ${title}\n   ${url}\n   ${snippet}`.trimEnd(),
  );
  const found = markUntrusted(entries.join('\n\n'), `web search (${provider})`);
  return { forLlm: withNotes(found, notes), structured };
}
