import { describe, expect, it } from '@jest/globals';
import { callRequestShape, decode, parseJson } from '#contracts';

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
