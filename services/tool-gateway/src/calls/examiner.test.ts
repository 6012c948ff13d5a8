import { tmpdir } from 'node:os';
import { describe, expect, it } from '@jest/globals';
import { Fault } from '#contracts';
import { Callers } from './callers.ts';
import { Catalogue } from './catalogue/catalogue.ts';
import { Examiner } from './examiner.ts';
import { accessOf, attemptAt } from './testing/attempts.ts';

const examinerWith = (reenter?) =>
  new Examiner(
    new Callers(undefined),
    new Catalogue([], []),
    { reenter },
    { workspaceRoot: tmpdir() },
  );
const examine = (tool, args, tools = {}, context = {}) =>
  examinerWith().examine(attemptAt(tool, args, { access: accessOf(tools), context }));

it('admits a call under an alias, with its arguments parsed', async () => {
  const examined = await examine('Read', '{"path": "a.txt"}');
  expect(examined.failure).toBeUndefined();
  expect(examined).toMatchObject({
    tool: { name: 'read_file' },
    args: { path: 'a.txt' },
    decision: { verdict: 'allow' },
  });
});

it("takes the agent's prefix off a tool's name", async () => {
  const examined = await examine('proxy_datetime', {}, { tool_call_prefix: 'proxy_{tool_name}' });
  expect(examined.tool?.name).toBe('datetime');
});

it('refuses an unknown agent, and bad arguments, without a verdict', async () => {
  const refused = [
    await examine('datetime', {}, {}, { agent_id: 'x' }),
    await examine('read_file', {}),
  ];
  expect(refused.map(({ failure, decision }) => [failure?.code, decision])).toEqual([
    ['unknown_agent', undefined],
    ['invalid_arguments', undefined],
  ]);
});

it('suggests a near name only if the caller may use that tool', async () => {
  expect((await examine('read_fil', {})).failure?.message).toContain('Did you mean read_file?');
  const hidden = await examine('read_fil', {}, { allow: ['datetime'] });
  expect(hidden.failure).toEqual({
    code: 'unknown_tool',
    message: expect.not.stringContaining('read_file'),
  });
});

it('denies a hidden tool whatever its arguments, and keeps them for the record', async () => {
  expect(await examine('read_file', { nonsense: 1 }, { deny: ['read_file'] })).toMatchObject({
    args: { nonsense: 1 },
    decision: { verdict: 'deny' },
    failure: { code: 'denied' },
  });
});

describe('a call that has waited', () => {
  const denying = { deny: ['datetime'] };

  it('is judged under the policy of now, either way', async () => {
    const admitted = Object.freeze(await examine('datetime', {}));
    const denied = await examinerWith(async () => accessOf(denying)).reexamine(admitted);
    expect(denied.failure?.code).toBe('denied');
    const again = await examinerWith(async () => accessOf()).reexamine(Object.freeze(denied));
    expect([again.failure, again.decision?.verdict]).toEqual([undefined, 'allow']);
  });

  it('is refused once its key is revoked', async () => {
    const examiner = examinerWith(() => Promise.reject(new Fault('denied', 'Revoked.')));
    const refused = await examiner.reexamine(Object.freeze(await examine('datetime', {})));
    expect(refused.failure).toMatchObject({ code: 'denied', message: 'Revoked.' });
  });
});
