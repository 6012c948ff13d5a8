import { expect, it } from '@jest/globals';
import { Fault } from '#contracts';
import { RemoteTools } from './remote-tools.ts';

const silent = () => Promise.reject(new Fault('timeout', 'No answer came.'));
const ending = (result: object) => () => Promise.resolve({ scrub_values: [], result });
const unavailable = ending({ error: { code: 'unavailable', message: 'No rules.' } });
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
