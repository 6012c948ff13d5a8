import { z } from 'zod';
import { ProviderFailure } from '../chain/provider.failure.ts';
import { failureOf } from '../chain/provider.http.ts';
import type { SearchAdapter } from './search.types.ts';

const result = z.object({ title: z.string(), url: z.string(), description: z.string().nullish() });

// `web` is absent when nothing matches.
const reply = z.object({
  error: z.never().optional(),
  web: z.object({ results: z.array(result) }).optional(),
});

export const brave: SearchAdapter = {
  provider: 'brave',
  async run({ query, ...options }, { http }) {
    const fields = http.withParams({ q: query, ...options, text_decorations: false });
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries(fields)) {
      if (value === undefined) continue;
      search.set(name, typeof value === 'string' ? value : JSON.stringify(value));
    }
    const request = { method: 'GET', headers: { accept: 'application/json' } };
    const answer = await http.send(`/res/v1/web/search?${search.toString()}`, request);
    if (answer.status === 422 && answer.body.includes('SUBSCRIPTION_TOKEN_INVALID')) {
      throw new ProviderFailure('account', failureOf(answer).message);
    }
    const { web } = http.read(answer, reply);
    const { plainText } = await import('./snippet.ts');
    return (web?.results ?? []).map(({ title, url, description }) => ({
      title: plainText(title),
      url,
      snippet: plainText(description ?? ''),
    }));
  },
};
