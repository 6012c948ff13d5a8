import { expect, it } from '@jest/globals';
import { Fault } from '#contracts';
import { Quotas } from './quotas.ts';
import { attemptAt, toolNamed } from './testing/attempts.ts';

function admit(
  name,
  args,
  { isSpent = true, verdict = 'allow', checkRoom = () => undefined } = {},
) {
  const journal = { isSpent: () => isSpent, refusal: () => new Fault('quota_exceeded', 'Spent.') };
  const admitted = { ...attemptAt(name, args), tool: toolNamed(name), decision: { verdict } };
  return new Quotas(journal, { checkRoom }).admit(Object.freeze(admitted));
}

it('keeps a call whole while the journal has room', async () => {
  expect(await admit('write_file', {}, { isSpent: false })).toBe('whole');
});

it('refuses a call that its tool has no room for', async () => {
  const checkRoom = () => Promise.reject(new Fault('quota_exceeded', 'Full.'));
  await expect(admit('write_file', {}, { isSpent: false, checkRoom })).rejects.toThrow('Full.');
});

it.each([
  ['read_file', {}],
  ['cron', { action: 'remove' }],
  ['exec', { command: 'du -s * | sort; rm big.log 2>/dev/null' }],
  ['exec', { command: 'find . -name "*.log" -delete' }],
])('lets %s %j read or delete past the quota, as an excerpt', async (name, args) => {
  expect(await admit(name, args)).toBe('excerpts');
});

it.each([
  ['write_file', {}, 'allow'],
  ['cron', { action: 'add' }, 'allow'],
  ['exec', { command: 'cat a > b' }, 'allow'],
  ['exec', { command: 'ls; touch a' }, 'allow'],
  ['exec', { command: 'find . -fprint list' }, 'allow'],
  ['read_file', {}, 'ask'],
])('refuses %s %j past the quota, when policy says %s', async (name, args, verdict) => {
  await expect(admit(name, args, { verdict })).rejects.toThrow('Spent.');
});
