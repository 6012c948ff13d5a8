import { expect, it } from '@jest/globals';
import { Switchboard } from './switchboard.ts';

const FORM = {
  method: 'elicitation/create',
  params: { message: 'Who?', requestedSchema: { type: 'object', properties: {} } },
};
const LOG = { level: 'info', data: 'Begun.' };

function setUp() {
  const board = new Switchboard();
  const heard: string[] = [];
  const begin = (workspace: string) => {
    const cancellation = new AbortController();
    const counterpart = {
      workspace,
      canAnswer: ['elicitation'],
      ask: async () => (heard.push(`${workspace} asked`), { request: { action: 'decline' } }),
      onLog: () => void heard.push(`${workspace} log`),
      onDeclined: () => undefined,
    };
    const conversation = board.begin(counterpart, cancellation.signal, 600_000);
    const end = () => board.end(conversation);
    return { end, giveUp: () => (cancellation.abort(), end()) };
  };
  const relay = (request: object = FORM) =>
    board.relay({ ...request }, new AbortController().signal);
  return { board, heard, begin, relay };
}

it('asks nobody while two users have calls open, and the one who is left afterwards', async () => {
  const { heard, begin, relay } = setUp();
  const [ada, bo] = [begin('ada'), begin('bo')];
  await expect(relay()).rejects.toThrow('any of the users');
  ada.end();
  await relay();
  bo.end();
  expect(heard).toEqual(['bo asked']);
});

it("keeps the question of one user's abandoned call from the next user", async () => {
  const { heard, begin, relay } = setUp();
  begin('ada').giveUp();
  const bo = begin('bo');
  await expect(relay()).rejects.toThrow('any of the users');
  bo.end();
  expect(heard).toEqual([]);
});

it('relays log messages only until a second user has used the connection', () => {
  const { board, heard, begin } = setUp();
  for (const user of ['ada', 'bo', 'ada']) {
    const call = begin(user);
    board.log(LOG);
    call.end();
  }
  expect(heard).toEqual(['ada log']);
});

it.each([
  ['MCP does not define', { method: 'elicitation/create', params: { message: 7 } }],
  ['more than 262144 bytes', { ...FORM, params: { ...FORM.params, message: 'x'.repeat(262_144) } }],
])('declines a question, saying "%s"', async (cause, request) => {
  const { heard, begin, relay } = setUp();
  const call = begin('ada');
  await expect(relay(request)).rejects.toThrow(cause);
  call.end();
  expect(heard).toEqual([]);
});
