import { expect, it } from '@jest/globals';
import { sessionKeyIn } from './erasure.ts';

it('reads the session of the caller, whatever the rest of the payload holds', () => {
  const session_key = 'chat:"a\\b"é';
  const args = { session_key: 'decoy', text: '\0\ud800' };
  expect(sessionKeyIn(JSON.stringify({ args, caller: { context: { session_key } } }))).toBe(
    session_key,
  );
});

it.each(['{"caller":', 'null', '{}', '{"caller":{"context":{"session_key":"\\u0000"}}}'])(
  'is not stopped by the damaged payload %s',
  (payload) => expect(sessionKeyIn(payload)).toBeUndefined(),
);
