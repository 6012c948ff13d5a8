import { afterEach, expect, it, jest } from '@jest/globals';
import { printable, printTable } from './output.ts';

afterEach(() => void jest.restoreAllMocks());

it.each([
  ['\x1b[2Jgone', '\\u001b[2Jgone'],
  ['\x9b2J', '\\u009b2J'],
  ['rm -rf /\rls', 'rm -rf /ls'],
  ['a\u202etxt.exe', 'a\\u202etxt.exe'],
  ['one\n\tzwölf 🙂', 'one\n\tzwölf 🙂'],
])('shows %j as %j', (text, shown) => expect(printable(text)).toBe(shown));

it('lines up columns, and lets no cell pose as another row', () => {
  const log = jest.spyOn(console, 'log').mockImplementation(() => undefined);
  printTable(
    ['TOOL', 'CALLS'],
    [
      ['exec\nedit', 1],
      ['tts', 20],
    ],
    'None.',
  );
  expect(log.mock.calls.flat()).toEqual(['TOOL       CALLS', 'exec edit  1', 'tts        20']);
});
