import { z } from 'zod';
import { braveLocale } from './locales.ts';
import { noteUnused, type SearchAdapter } from './search.types.ts';

const QUERY_WORDS_MAX = 50;

const result = z.object({ title: z.string(), url: z.string(), description: z.string().nullish() });

// `web` is absent when nothing matches.
const reply = z.object({
  error: z.never().optional(),
  query: z.object({ altered: z.string().nullish() }).optional(),
  web: z.object({ results: z.array(result) }).optional(),
});

export const brave: SearchAdapter = {
  provider: 'brave',
  declines: ({ query }) =>
    query.split(/\s+/).length > QUERY_WORDS_MAX
      ? `it takes at most ${QUERY_WORDS_MAX} words`
      : undefined,
  async run(asked, attempt) {
    const { http, note } = attempt;
    const { query: q, count, freshness } = asked;
    const locale = braveLocale(asked);
    noteUnused(asked, locale, attempt);
    const fields = http.withParams({ q, ...locale, count, freshness, text_decorations: false });
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries(fields)) {
      if (value === undefined) continue;
      search.set(name, typeof value === 'string' ? value : JSON.stringify(value));
    }
    const request = { method: 'GET', headers: { accept: 'application/json' } };
    const answer = await http.send(`/res/v1/web/search?${search.toString()}`, request);
    const { web, query } = http.read(answer, reply);
    if (query?.altered) note(`brave read the query as ${JSON.stringify(query.altered)}.`);
    const { plainText } = await import('./snippet.ts');
    return (web?.results ?? []).map(({ title, url, description }) => ({
      title: plainText(title),
      url,
      snippet: plainText(description ?? ''),
    }));
  },
};
