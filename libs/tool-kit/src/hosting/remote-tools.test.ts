import { expect, it, jest } from '@jest/globals';
import { Fault } from '#contracts';
import { RemoteTools } from './remote-tools.ts';

const silent = () => Promise.reject(new Fault('timeout', 'No answer came.'));
const ending = (result: object) => () => Promise.resolve({ scrub_values: [], result });
const unavailable = ending({ error: { code: 'unavailable', message: 'No rules.' } });
const nobody = () => Promise.reject(new Fault('unavailable', 'No running service answers.'));
const full = () => Promise.reject(new Fault('overloaded', 'Too many requests.'));

it.each([
  ['unavailable', 'it never began', [unavailable]],
  ['outcome_unknown', 'it was lost, and then could not begin again', [silent, unavailable]],
  ['outcome_unknown', 'it was lost, and then found no room', [silent, full]],
  [undefined, 'it was lost, and then carried on', [silent, ending({ forLlm: 'done' })]],
])('gives a resumable call the error %s when %s', async (code, _story, answers) => {
  const remote = new RemoteTools({ request: () => answers.shift()!() } as any);
  const tool: any = { name: 'spawn', host: 'subagent-supervisor', resumable: true };
  const reporter: any = { signal: new AbortController().signal };
  const output = await remote.run(tool, { snapshot: {} } as any, reporter);
  expect([output.error?.code, answers]).toEqual([code, []]);
});

const present = () => Promise.reject(new Fault('not_found', 'This host no longer has the call.'));
const done = ending({ forLlm: 'done' });
const TO_HOLDER = ['mcp-manager.b', undefined];
const TO_ANY = ['mcp-manager', 'b'];

it.each([
  [undefined, 'takes it', [present, done], [TO_HOLDER]],
  ['outcome_unknown', 'falls silent once it is sent the call', [present, silent], [TO_HOLDER]],
  [undefined, 'is silent already', [silent, done], [TO_ANY]],
  [undefined, 'has gone', [nobody, nobody, done], [TO_HOLDER, TO_ANY]],
])('gives the error %s when the holder of its state %s', async (code, _story, later, further) => {
  const answers = [ending({ heldBy: 'b' }), ...later];
  const sent: unknown[] = [];
  const request = (_operation, body, { to }) => {
    sent.push([to, body.gone_instance]);
    return answers.shift()!();
  };
  const tool: any = { name: 'mcp_a__pay', host: 'mcp-manager' };
  const reporter: any = { signal: new AbortController().signal };
  const remote = new RemoteTools({ request, isAnswering: async () => true } as any);
  expect((await remote.run(tool, { snapshot: {} } as any, reporter)).error?.code).toBe(code);
  expect(sent).toEqual([['mcp-manager', undefined], ['mcp-manager.b', undefined], ...further]);
});

it.each([
  ['outcome_unknown', 5_000],
  [undefined, 9_000],
])('gives the error %s when two timeouts come after %i ms each', async (code, afterMs) => {
  let nowMs = 0;
  const clock = jest.spyOn(performance, 'now').mockImplementation(() => nowMs);
  const late = () => ((nowMs += afterMs), silent());
  const running = () => Promise.resolve({ instance: 'a', scrub_values: [], notes: [] });
  const answers = [running, late, late, ending({ forLlm: 'done' })];
  const bus: any = { request: () => answers.shift()!(), isAnswering: async () => true };
  const tool: any = { name: 'exec', host: 'secure-cli-exec' };
  const reporter: any = { signal: new AbortController().signal };
  const output = await new RemoteTools(bus).run(tool, { snapshot: {} } as any, reporter);
  clock.mockRestore();
  expect(output.error?.code).toBe(code);
});
