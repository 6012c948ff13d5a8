import { describe, expect, it } from '@jest/globals';
import { callContextShape, callRequestShape, decode, Host, parseJson, Policy } from '#contracts';

const read = (body) => decode(callRequestShape, body);

describe('decode', () => {
  it('takes either spelling, numbers as ids and null as absent', () => {
    const request = read({ callId: 7, waitMs: '50', context: { agent_id: 'a', userId: null } });
    expect(request).toMatchObject({
      call_id: '7',
      wait_ms: 50,
      context: { agent_id: 'a', user_id: '', allow: [] },
    });
  });

  it.each([
    [[], 'The body must be an object.'],
    [{ context: { allow: 'exec' } }, 'context.allow must be a list.'],
    [{ context: { user_id: 2 ** 60 } }, 'context.user_id must be text.'],
    [{ wait_ms: -1 }, 'wait_ms must be a whole number from 0 to 4294967295.'],
  ])('names the field that is wrong in %j', (body, message) => {
    expect(() => read(body)).toThrow(message);
  });

  it('does not quote a broken body', () => {
    expect(() => parseJson(Buffer.from('{"key": hunter2}'))).toThrow(/^(?!.*hunter2).*not JSON/s);
  });
});

describe('a message that was released with Structs', () => {
  const context = decode(callContextShape, { agent_id: 'coder', allow: ['exec'] });
  const invocation = { record_id: 'r', args: {}, revision: 3, deadline_ms: 9, gone_instance: '' };
  const state = { instance: 'i', scrub_values: [], notes: [] };

  it.each([
    { tool: { name: 'exec', source: 'builtin' }, caller: { tenant: 'acme', context } },
    {
      tool: { name: 'mcp_a__b', source: 'mcp', upstream: { server: 'a', tool: 'b', held: true } },
      caller: { tenant: 'acme', context, key_id: 'k', subagent: { depth: 2 }, origins: [context] },
    },
  ])('keeps the tool and the caller of $tool.name', (parts) => {
    const sent = { ...invocation, ...parts };
    expect(decode(Host.run.request, sent)).toStrictEqual(sent);
  });

  it.each([
    { forLlm: '' },
    { forLlm: 'null', structured: null },
    {
      forLlm: 'a',
      forUser: 'b',
      silent: true,
      async: false,
      structured: [2n ** 63n],
      media: [{ path: 'a.png', mime_type: 'image/png', size: 1 }],
      deliver: true,
      truncated: true,
      redactions: 2,
      error: { code: 'rate_limited', message: 'Wait.', retry_after_ms: 0.5 },
      heldBy: 'j',
      changedTools: true,
    },
  ])('keeps the result "$forLlm"', (result) => {
    expect(decode(Host.run.reply, { ...state, result })).toStrictEqual({ ...state, result });
  });

  it('keeps a snapshot', () => {
    const snapshot = {
      tenant: 'acme',
      revision: 3,
      platform: { sandbox: { backend: 'docker' } },
      config: { agents: { coder: {} } },
      keys: [{ id: 'k', name: 'loop', hash: 'h', kind: 'agent', agent_ids: ['coder'] }],
      naming_key: 'n',
      namesakes: { coder: 2 },
    };
    expect(decode(Policy.getSnapshot.reply, { snapshot })).toStrictEqual({ snapshot });
  });

  it('names the field that is wrong', () => {
    const caller = { tenant: 'acme', subagent: { depth: -1 } };
    expect(() => decode(Host.run.request, { caller })).toThrow('caller.subagent.depth must be');
  });
});
