import { describe, expect, it } from '@jest/globals';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { toStrictJsonSchema } from 'openai/lib/transform';
import { builtinTools } from '#contracts';
import { checkArguments } from '#tool-kit';
import { INDIRECT_CALL } from './indirect-call.ts';
import { portableSchema, strictSchema } from './model-schemas.ts';

/** The fields of Gemini's `Schema`, and the one that its `parametersJsonSchema` adds. */
const GEMINI_KEYWORDS = `type description enum items minItems maxItems properties required minLength
  maxLength pattern default minimum maximum additionalProperties`.split(/\s+/);

const tools = [...builtinTools(), INDIRECT_CALL];
const named = (name) => tools.find((tool) => tool.name === name)!;
const strictOf = (tool) => strictSchema(portableSchema(tool.parameters));
const fits = (schema, args) => new Ajv2020({ strict: false }).validate(schema, args);
const partsOf = (schema) => [
  schema,
  ...[...Object.values(schema.properties ?? {}), ...(schema.items ? [schema.items] : [])].flatMap(
    partsOf,
  ),
];
const withNulls = (tool, args) => ({
  ...Object.fromEntries(Object.keys(tool.parameters.properties).map((name) => [name, null])),
  ...args,
});

describe.each(tools)('the schema of $name', (tool) => {
  it("passes the strict mode of OpenAI's library unchanged", () => {
    expect(toStrictJsonSchema(strictOf(tool))).toEqual(strictOf(tool));
  });

  it('keeps to what Gemini and Anthropic take', () => {
    const [root, ...parts] = partsOf(portableSchema(tool.parameters));
    expect(root.type).toBe('object');
    for (const part of [root, ...parts]) {
      expect(GEMINI_KEYWORDS).toEqual(expect.arrayContaining(Object.keys(part)));
      expect(part.type).toMatch(/^(object|array|string|integer|number|boolean)$/);
      expect(part.additionalProperties ?? false).toBe(false);
      expect(part.pattern ?? '').not.toMatch(/\(\?<?[=!]|\\[1-9]/);
      expect(part.enum ?? []).toEqual((part.enum ?? []).map(String));
      expect(Object.keys(part.properties ?? {}).join()).toMatch(/^([\w.-]{1,64},?)*$/);
    }
    expect(parts.filter((it) => it.type === 'object' && !it.properties)).toEqual([]);
  });
});

it.each([
  ['read_file', { path: 'a' }, { path: 'a' }],
  ['use_skill', { name: 'a', params: '{"n": [1]}' }, { name: 'a', params: { n: [1] } }],
  [
    'skill_manage',
    { action: 'patch', files: [{ name: 'a.txt', value: '"\\n' }] },
    { action: 'patch', files: { 'a.txt': '"\\n' } },
  ],
  [
    'mcp_tool_call',
    { name: 'a', arguments: '{"id": 9007199254740993}' },
    { name: 'a', arguments: { id: 9007199254740993n } },
  ],
  ['create_forum_topic', { chat_id: '-100', name: 'a' }, { chat_id: '-100', name: 'a' }],
])('reads what a strict model sends to %s as the plain arguments', (name, given, plain) => {
  const tool = named(name);
  const sent = withNulls(tool, given);
  expect(fits(strictOf(tool), sent)).toBe(true);
  const expected = checkArguments(tool, plain);
  expect(expected.ok).toBe(true);
  expect(checkArguments(tool, sent)).toEqual(expected);
});

it('refuses pairs that name one file twice', () => {
  const files = ['one', 'two'].map((value) => ({ name: 'a.txt', value }));
  expect(checkArguments(named('skill_manage'), { action: 'patch', files })).toMatchObject({
    error: {
      code: 'invalid_arguments',
      message: expect.stringContaining('files must be an object'),
    },
  });
});
