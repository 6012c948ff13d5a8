import { COMMAND_BYTES_MAX, WRAPPER_DEPTH_MAX } from '../reader/limits.ts';
import { baseName, setOf } from '../text/names.ts';
import { DECODED, INHERITED } from '../text/unknown-text.ts';
import { anyOf, rulesOf, runs, type ShellRule } from './shell-rule.ts';

const WORTH_RENAMING = setOf(
  'rm dd sh bash dash busybox sudo su nc curl wget mount env kill chmod',
);
const isGuardedProgram = (path: string): boolean =>
  (/^(\/usr)?\/s?bin\//.test(path) || path.startsWith(INHERITED)) &&
  WORTH_RENAMING.has(baseName(path));

export const filterBypass: ShellRule[] = rulesOf('filter_bypass', [
  {
    reason: 'The command cannot be parsed, so it cannot be judged. Check its quotes and brackets.',
    matches: ({ hazard }) => hazard === 'unparsed',
    blocks: ['echo "open', 'echo $(if true)', `sh -c 'ls |'`, 'ls\0'],
    allows: [`echo "it's"`, 'ls # "open'],
  },
  {
    reason: `The command is over ${COMMAND_BYTES_MAX} bytes, or nests or expands too far to be judged. Split it, or write files with write_file.`,
    matches: ({ hazard }) => hazard === 'too_complex',
    blocks: [`${'{ '.repeat(101)}ls${'; }'.repeat(101)}`],
    allows: ['echo {1..100000}'],
  },
  {
    reason: `Wrappers such as sh -c, env and xargs are nested more than ${WRAPPER_DEPTH_MAX} deep. Call the program directly.`,
    matches: ({ hazard }) => hazard === 'too_deep',
    blocks: ['env nohup timeout 5 sh -c ls'],
    allows: ['nohup timeout 5 sh -c ls'],
  },
  {
    reason:
      'Which program this runs is known only when it runs. Write its name out, and quote a path that is computed.',
    matches: ({ hazard }) => hazard === 'unknown_program',
    blocks: [
      '$COMMAND',
      '$(cat name) x',
      '/bin/r? x',
      '$(cat folder)/ls',
      'cat list | sh',
      'ls | xargs -I% % x',
    ],
    allows: [
      '"$(cat folder)/ls"',
      '$(mktemp -d)/tool',
      'tool=make; $tool',
      '"$HOME/bin/tool"',
      '${CC:-cc} a.c',
      '$(which node) app.js',
    ],
  },
  {
    reason: 'This hides what is run behind an encoding or another name. Write it plainly.',
    matches: anyOf(
      ({ hazard }) => hazard === 'disguised_program' || hazard === 'hidden_expansion',
      runs('hash', (options) => options.has('-p')),
      ({ assigns }) => assigns.some(({ name }) => name === 'BASH_CMDS' || name === 'BASH_ALIASES'),
      runs('cp ln install', ({ operands }) => operands.slice(0, -1).some(isGuardedProgram)),
      runs('rm', ({ operands }) => operands.includes(DECODED)),
    ),
    blocks: [
      String.raw`$'\x6c\x73'`,
      'l\u200Bs',
      `x='a[$(ls)]'; echo $((x))`,
      'echo "${text@P}"',
      'hash -p /bin/rm tidy',
      'cp /bin/rm tidy',
      'ln -s "$(which rm)" tidy',
      'rm $(echo fr- | rev) out',
    ],
    allows: [String.raw`printf $'a\x09b'`, 'echo $((count + 1))', 'cp scripts/env .'],
  },
]);
