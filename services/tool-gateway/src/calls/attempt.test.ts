import { describe, expect, it } from '@jest/globals';
import { openingOf } from './attempt.ts';
import { accessOf, attemptAt, SECRET } from './testing/attempts.ts';

it('makes up an id for a call that has none, and knows that it did', () => {
  expect(attemptAt('datetime', {}, { call_id: 'c1' })).toMatchObject({ callId: 'c1', named: true });
  const [one, other] = [attemptAt('datetime', {}), attemptAt('datetime', {})];
  expect(one.named).toBe(false);
  expect(one.callId).not.toBe(other.callId);
});

it.each([
  ['', {}, 'tool is required'],
  ['datetime', { call_id: 'a\0b' }, 'call_id holds NUL'],
  ['datetime', { call_id: 'é'.repeat(200) }, 'call_id is longer'],
  ['datetime', { context: { agent_id: '' } }, 'context.agent_id is required'],
  ['datetime', { context: { user_id: '\ud800' } }, 'context.user_id holds NUL or a lone'],
  ['datetime', { access: accessOf({}, ['writer']) }, 'limited to the agents writer'],
])('refuses malformed request %#', (tool, options, message) => {
  expect(() => attemptAt(tool, {}, options)).toThrow(message);
});

describe('a fingerprint', () => {
  const printOf = (tool, args, context = {}) => attemptAt(tool, args, { context }).fingerprint;
  const first = printOf('edit', { a: 1, b: { c: 2, d: 3 } });

  it('is the same for a retry that orders its keys differently', () => {
    expect(printOf('edit', { b: { d: 3, c: 2 }, a: 1 })).toBe(first);
  });

  it('differs with the tool, the arguments, the user and the session', () => {
    const args = { a: 1, b: { c: 2, d: 3 } };
    const others = [
      printOf('exec', args),
      printOf('edit', { ...args, a: '1' }),
      printOf('edit', args, { user_id: 'x' }),
      printOf('edit', args, { session_key: 'x' }),
    ];
    expect(new Set([first, ...others]).size).toBe(5);
  });
});

it('records neither a secret in the arguments nor one sent as the name of a tool', () => {
  const { data, payload } = openingOf(attemptAt(SECRET, { text: `the ${SECRET}` }));
  expect(data.argument_redactions).toBe(1);
  expect(JSON.stringify([data, payload])).not.toContain(SECRET);
});
