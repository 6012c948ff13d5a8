import { expect, it } from '@jest/globals';
import { TokenCache } from './token-cache.ts';

it("keeps one tenant's token however many another brings", () => {
  const cache = new TokenCache<string>(10_000);
  cache.set('quiet', 'only', 'kept');
  for (let count = 0; count < 100; count += 1) cache.set('busy', `token ${count}`, 'new');
  expect(['only', 'token 0', 'token 99'].map((token) => cache.get(token))).toEqual([
    'kept',
    undefined,
    'new',
  ]);
});
