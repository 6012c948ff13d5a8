import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { classifyCommand, judgeCommands, readCommandLine } from '#shell-guard';
import { property } from './property.ts';
import { startsMark } from './real-shell.ts';
import { awkwardText, soup } from './values.ts';

const quote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
const judge = (line: string) => judgeCommands(readCommandLine(line));

/** Each runs the line that it is given. */
const SURROUNDINGS: ((line: string) => string)[] = [
  (line) => `true && {\n${line}\n}`,
  (line) => `(\n${line}\n) | cat`,
  (line) => `echo "a$(\n${line}\n)"`,
  (line) => `cat <(\n${line}\n)`,
  (line) => `: \${unset:-$(\n${line}\n)}`,
  (line) => `: $((1 + 0$(\n${line}\n)))`,
  (line) => `list[0$(\n${line}\n)]=1`,
  (line) => `[[ -n $(\n${line}\n) ]]`,
  (line) => `if false; then :; else\n${line}\nfi`,
  (line) => `for i in 1; do\n${line}\ndone`,
  (line) => `case a in a)\n${line}\n;; esac`,
  (line) => `f${line.length}() {\n${line}\n}; f${line.length}`,
  (line) => `cat <<E${line.length}\n$(\n${line}\n)\nE${line.length}`,
  (line) => `bash <<'E${line.length}'\n${line}\nE${line.length}`,
  (line) => `bash -c ${quote(line)}`,
  (line) => `env A=1 bash -ec ${quote(line)}`,
  (line) => `eval ${quote(line)}`,
  (line) => `code=${quote(line)}; eval "$code"`,
  (line) => `trap ${quote(line)} EXIT`,
  (line) => `printf %s ${quote(line)} | bash`,
  (line) => `bash <<< ${quote(line)}`,
  (line) => `echo a | xargs bash -c ${quote(line)}`,
];
const surround = (lines: fc.Arbitrary<string>, maxLength: number) =>
  fc
    .tuple(lines, fc.array(fc.constantFrom(...SURROUNDINGS), { maxLength }))
    .map(([line, layers]) => layers.reduce((inner, layer) => layer(inner), line));

/** Each expands to the letters that it is given, once `none` is empty. */
const SPELLINGS: ((letters: string) => string)[] = [
  (letters) => letters,
  (letters) => `'${letters}'`,
  (letters) => `"${letters}"`,
  (letters) => `\\${letters}`,
  (letters) => `\\\n${letters}`,
  (letters) => `\${none}${letters}`,
  (letters) => `\${none:-${letters}}`,
  (letters) => `$(echo ${letters})`,
  (letters) => `$'\\x${letters.charCodeAt(0).toString(16)}'${letters.slice(1)}`,
];
const spelled = (...parts: string[]) =>
  fc
    .tuple(...parts.map((part) => fc.constantFrom(...SPELLINGS).map((spell) => spell(part))))
    .map((all) => all.join(''));

// These lines are judged, never run.
const refused = fc.oneof(
  spelled('su', 'do').map((word) => `${word} ls`),
  fc.tuple(spelled('r', 'm'), spelled('-r', 'f')).map((words) => `${words.join(' ')} out`),
);
property(
  'guard: a refused command stays refused in any disguise',
  400,
  surround(refused, 3),
  (line) => expect(judge(line).verdict).toBe('deny'),
);

const SYNTAX = String.raw`a = $ $a ${'${'} } { ( ) (( )) [ ] [[ ]] ' " \ ; ;; | & < > << <<< * ? , .. @ ! # % / - -- -c 1`;
const WORDS = `if then fi for in do done case esac eval sh xargs find -exec env git printf echo read
  set declare alias cd tar awk sed python3 timeout curl gh constructor __proto__`.split(/\s+/);
const anyLine = fc
  .array(
    fc.oneof(soup([...SYNTAX.split(' '), '`', '\n'], 3), fc.constantFrom(...WORDS), awkwardText),
  )
  .map((words) => words.join(' '));
property('guard: any text gets a verdict, and a refusal has a reason', 600, anyLine, (line) => {
  const { verdict, reason } = judge(line);
  expect(verdict === 'allow' || reason.length > 0).toBe(true);
  expect(() => classifyCommand(line, ['gh', 'git'])).not.toThrow();
});

const VALUES = [
  'mark',
  'ma',
  'rk',
  'x',
  "''",
  '$a',
  '"$a"',
  '$b',
  '${a}',
  '${a:-mark}',
  '${b:=ma}',
];
const CHANGES = [
  '${a#x}',
  '${a%x}',
  '${a:1}',
  '${a,,}',
  '${!b}',
  '${a[0]}',
  '"${a[@]}"',
  '$1',
  '"$@"',
];
const word = soup([...VALUES, ...CHANGES, 'a', '\\ ', ',', '$_', '{mark,}', '$(echo $a)'], 2);
const LEADS = ['', 'a=', 'b=', 'a+=', 'a[0]=', 'IFS=', 'export a=', 'declare b=', 'declare -n a='];
const PROGRAMS = [
  'set -- ',
  ': ',
  'command ',
  'env ',
  'printf -v a ',
  'read a <<< ',
  'a=x ',
  'unset ',
];
const step = fc
  .tuple(
    fc.constantFrom(...LEADS, ...PROGRAMS),
    word,
    fc.constantFrom('; ', '\n', ' && ', ' || ', ' | '),
  )
  .map((parts) => parts.join(''));
const harmless = fc
  .tuple(fc.array(step, { maxLength: 4 }), fc.oneof(word, spelled('ma', 'rk')))
  .map(([steps, last]) => steps.join('') + last);

property('guard: whatever bash starts was seen or refused', 300, surround(harmless, 1), (line) => {
  const commands = readCommandLine(line);
  const isSeen = commands.some(({ program }) => program === 'mark');
  if (!isSeen && judgeCommands(commands).verdict !== 'deny') expect(startsMark(line)).toBe(false);
});

it('has surroundings that all run their line in bash', () => {
  expect(SURROUNDINGS.filter((around) => !startsMark(around('mark'))).map(String)).toEqual([]);
});
