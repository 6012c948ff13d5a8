import { expect, it } from '@jest/globals';
import { callResultShape, decode } from '../wire/index.ts';
import {
  fromAnthropicContent,
  fromOpenAiToolCalls,
  toAnthropicMessage,
  toAnthropicTools,
  toOpenAiMessages,
  toOpenAiTools,
} from '../index.ts';

const parameters = { type: 'object', properties: { path: { type: 'string' } } };
const tool = { name: 'read_file', description: 'Reads.', parameters, capability: '', groups: [] };
const failure = decode(callResultShape, { for_llm: 'No such file.', is_error: true });

it('makes a round trip in the OpenAI format', () => {
  expect(toOpenAiTools([tool])).toEqual([
    { type: 'function', function: { name: 'read_file', description: 'Reads.', parameters } },
  ]);
  const calls = fromOpenAiToolCalls([
    { id: 'call_0', function: { name: 'read_file', arguments: '{"path":' } },
  ]);
  expect(calls).toMatchObject([{ tool: 'read_file', args: '{"path":' }]);
  expect(toOpenAiMessages(calls, [failure])).toEqual([
    { role: 'tool', tool_call_id: 'call_0', content: 'No such file.' },
  ]);
  expect(() => toOpenAiMessages(calls, [])).toThrow('1 calls but 0 results');
  expect(fromOpenAiToolCalls(null)).toEqual([]);
});

it('makes a round trip in the Anthropic format', () => {
  expect(toAnthropicTools([tool])).toEqual([
    { name: 'read_file', description: 'Reads.', input_schema: parameters },
  ]);
  const calls = fromAnthropicContent([
    { type: 'text' },
    { type: 'tool_use', id: 'toolu_1', name: 'read_file', input: { path: 'a' } },
  ]);
  expect(calls).toMatchObject([{ tool: 'read_file', args: { path: 'a' } }]);
  expect(toAnthropicMessage(calls, [failure]).content).toEqual([
    { type: 'tool_result', tool_use_id: 'toolu_1', content: 'No such file.', is_error: true },
  ]);
});

it('shows images where each format takes them, and passes strict on', () => {
  const calls = fromOpenAiToolCalls([{ id: 'a' }, { id: 'b' }]);
  const results = [failure, failure];
  const images = [{ path: 'a.png', mime_type: 'image/png', data: 'AAAA' }];
  const views = [
    { text: 'Drawn.', images },
    { text: 'Plain.', images: [] },
  ];
  expect(toOpenAiMessages(calls, results, views)).toMatchObject([
    { role: 'tool', content: 'Drawn.' },
    { role: 'tool', content: 'Plain.' },
    {
      role: 'user',
      content: [{ type: 'text' }, { image_url: { url: 'data:image/png;base64,AAAA' } }],
    },
  ]);
  expect(toAnthropicMessage(calls, results, views).content.map(({ content }) => content)).toEqual([
    [
      { type: 'text', text: 'Drawn.' },
      { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } },
    ],
    'Plain.',
  ]);
  expect(toOpenAiTools([{ ...tool, strict: true }])[0]!.function.strict).toBe(true);
});

it('gives repeated, missing and long model ids distinct call ids that fit', () => {
  const reply = ['call_0', 'call_0', null, 'x'.repeat(900)].map((id) => ({ id }));
  const ids = [reply, reply].flatMap(fromOpenAiToolCalls).map(({ call_id }) => call_id);
  expect(new Set(ids).size).toBe(8);
  expect(ids.filter((id) => Buffer.byteLength(id) > 255)).toEqual([]);
});
