import { expect, it } from '@jest/globals';
import { overlay } from './overlay.ts';

const allow = (...tool_allow: string[]) => ({ tool_allow });
const rules = (...all: object[]) => ({ rules: all });
const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name, verdict: 'ask' })) as [
  object,
  object,
  object,
];

it.each([
  [
    'keeps the keys that each changed',
    { a: 1, b: 1 },
    { a: 2, b: 1 },
    { a: 1, c: 3 },
    { a: 2, c: 3 },
    [],
  ],
  [
    'joins sections that both began',
    {},
    { t: { a: 1 } },
    { t: { b: 2 } },
    { t: { a: 1, b: 2 } },
    [],
  ],
  [
    'names a value that both changed',
    { t: { a: 1 } },
    { t: { a: 2 } },
    { t: { a: 3 } },
    { t: { a: 2 } },
    ['t.a'],
  ],
  [
    'edits a list by its entries',
    allow('a', 'b'),
    allow('b', 'c'),
    allow('a', 'b', 'x'),
    allow('b', 'x', 'c'),
    [],
  ],
  ['empties no allow list', allow('a', 'b'), allow('a'), allow('b'), allow('a'), ['tool_allow']],
  [
    'edits named items',
    rules(a, b),
    rules({ ...a, when: 'x' }, b),
    rules(a, c),
    rules({ ...a, when: 'x' }, c),
    [],
  ],
  [
    'takes arguments whole',
    { args: ['a'] },
    { args: ['a', 'b'] },
    { args: ['c'] },
    { args: ['a', 'b'] },
    ['args'],
  ],
  [
    'brings back whole what they removed',
    { g: allow('a') },
    { g: { ...allow('a'), on: true } },
    {},
    { g: { ...allow('a'), on: true } },
    ['g'],
  ],
  [
    'names a secret that they may have replaced',
    { s: '********' },
    { s: 'new' },
    { s: '********' },
    { s: 'new' },
    ['s'],
  ],
])('%s', (_name, base, mine, theirs, value, clashes) => {
  expect(overlay({ base, mine, theirs })).toEqual({ value, clashes });
});
