import { z } from 'zod';
import { dateRange, noteUnused, PERIODS, type SearchAdapter } from './search.types.ts';

const DAY_MS = 86_400_000;

const result = z.object({
  title: z.string().nullish(),
  url: z.string(),
  highlights: z.array(z.string()).nullish(),
  text: z.string().nullish(),
});
const reply = z.object({ results: z.array(result) });

export const exa: SearchAdapter = {
  provider: 'exa',
  async run(asked, attempt) {
    const { http } = attempt;
    const { query, count, freshness } = asked;
    noteUnused(asked, {}, attempt);
    const body = { query, numResults: count, type: 'auto', contents: { highlights: true } };
    const { results } = await http.post('/search', { ...body, ...published(freshness) }, reply);
    return results.map(({ title, url, highlights, text }) => ({
      title: title ?? '',
      url,
      snippet: highlights?.join(' … ') || text || '',
    }));
  },
};

function published(freshness = ''): Record<string, string> {
  const period = PERIODS[freshness];
  if (period) return { startPublishedDate: new Date(Date.now() - period.days * DAY_MS).toJSON() };
  const range = dateRange(freshness);
  if (!range) return {};
  return {
    startPublishedDate: `${range.from}T00:00:00.000Z`,
    endPublishedDate: `${range.to}T23:59:59.999Z`,
  };
}
