import { z } from 'zod';
import { dateRange, noteUnused, PERIODS, type SearchAdapter } from './search.types.ts';

const reply = z.object({
  results: z.array(
    z.object({ title: z.string().nullish(), url: z.string(), content: z.string().nullish() }),
  ),
});

export const tavily: SearchAdapter = {
  provider: 'tavily',
  async run(asked, attempt) {
    const { http } = attempt;
    const { query, count, freshness = '' } = asked;
    noteUnused(asked, {}, attempt);
    const range = dateRange(freshness);
    const body = {
      query,
      max_results: count,
      search_depth: 'basic',
      time_range: PERIODS[freshness]?.name,
      start_date: range?.from,
      end_date: range?.to,
    };
    const { results } = await http.post('/search', body, reply);
    return results.map(({ title, url, content }) => ({
      title: title ?? '',
      url,
      snippet: content ?? '',
    }));
  },
};
