import { expect, it } from '@jest/globals';

import { replaceText } from './replace.ts';

const replace = async (
  text: string,
  old_string: string,
  new_string: string,
  replace_all = false,
) => {
  const result = await replaceText(text, { old_string, new_string, replace_all }, 100);
  return result.ok ? result.value.text : result.error.message;
};

it.each([
  ['a b', 'b', '$& $1', 'a $& $1'],
  ['a\r\nb\r\nc', 'a\nb', 'x\ny\nz', 'x\r\ny\r\nz\r\nc'],
  ['a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
  ['a\nb\n', 'a\r\nb', 'x\r\ny', 'x\ny\n'],
  ['a\r\nb\nc\r\n', 'b', 'x\ny', 'a\r\nx\ny\nc\r\n'],
  ['a\r\nb\r\n', '\nb', '', 'a\r\n'],
  ['a\rb\rc', 'a\nb', 'x\ny', 'x\ry\rc'],
  ['aabaabaac', 'aabaac', '!', 'aab!'],
  ['a\r\nb', '\r\n', '\n', 'a\nb'],
])('in %j replaces %j by %j', async (text, old_string, new_string, expected) => {
  expect(await replace(text, old_string, new_string)).toBe(expected);
});

it('replaces every occurrence on request, whatever its line ends', async () => {
  expect(await replace('a\nb a\r\nb', 'a\nb', 'c\nd', true)).toBe('c\nd c\r\nd');
});

it('says why it will not replace', async () => {
  expect(await replace('a', 'b', 'c')).toMatch(/not found/);
  expect(await replace('a a a', 'a', 'c')).toMatch(/3 times/);
  expect(await replace('aaa', 'aa', 'c')).toMatch(/2 times/);
  expect(await replace('a', 'a', 'a')).toMatch(/the same/);
  expect(await replace('a'.repeat(50), 'a', 'bbb', true)).toMatch(/limit/);
});
