import { printed } from '../programs/output.ts';
import { setOf, tableOf } from '../text/names.ts';
import { Options } from '../text/options.ts';
import { ABSENT, COMPUTED, WORD_BREAK, derivedFrom, isKnown } from '../text/unknown-text.ts';
import type { Frame } from './frame.ts';
import type { LineRecord } from './line-record.ts';
import { POSITIONAL } from './scope.ts';
import { hidesSubstitution } from './word-expander.ts';

type Builtin = (args: readonly string[], frame: Frame, record: LineRecord) => void;

export function assignAll(pairs: readonly string[], frame: Frame, record: LineRecord): void {
  for (const pair of pairs) {
    const [, name, value] = /^([^=+]+)\+?=(.*)$/s.exec(pair) ?? [];
    if (name !== undefined && value !== undefined) record.assign(frame, name, [value]);
  }
}

const declare: Builtin = (args, frame, record) => {
  const options = Options.leading(args);
  assignAll(options.operands, frame, record);
  // A quoted array is expanded once more.
  const isCode = (pair: string): boolean => /^\w+=\(/.test(pair) && /\$\(|`/.test(pair);
  if (options.operands.some(isCode)) record.warn(frame, 'hidden_expansion');
  if (!options.has('-n -l -u')) return;
  // A reference, or a variable that changes case, does not hold what was assigned to it.
  const names = options.operands.flatMap((pair) => pair.split('=', options.has('-n') ? 2 : 1));
  for (const name of names) frame.scope.obscure(name);
};

const changeDirectory: Builtin = (args, frame, record) => {
  const [target = '~'] = Options.leading(args).operands;
  const before = frame.scope.get('PWD');
  const after = target === '-' ? frame.scope.get('OLDPWD') : record.resolve(frame, [target || '.']);
  frame.scope.set('OLDPWD', before);
  frame.scope.set('PWD', after);
};

const read: Builtin = (args, frame, record) => {
  const options = Options.leading(args, '-a -d -i -n -N -p -t -u -O -s -C -c');
  const input = frame.stdin ?? COMPUTED;
  const lines = isKnown(input) ? input.trim().split('\n') : [];
  // Flags that take a value differ between `read` and `mapfile`, so every name is taken.
  const names = args.filter((name) => /^[a-z_]\w*$/i.test(name));
  const values = options.operands.length > 1 ? [] : lines;
  for (const name of names) record.assign(frame, name, [...values, derivedFrom(input)]);
};

const BUILTINS = tableOf<Builtin>({
  'export declare typeset local readonly': declare,
  'cd pushd': changeDirectory,
  'read mapfile readarray getopts': read,
  popd: (_args, { scope }) => scope.set('PWD', scope.get('OLDPWD')),
  unset: (args, { scope }) => {
    for (const name of Options.leading(args).operands) {
      scope.set(name, [name === 'IFS' ? ' \t\n' : ABSENT]);
    }
  },
  set: (args, { scope }) => {
    const { operands } = Options.leading(args, '-o');
    const [first = '+'] = operands;
    if (!first.startsWith('+')) scope.set(POSITIONAL, [operands.join(WORD_BREAK)]);
  },
  shift: ([count = '1'], { scope }) => {
    const shifted = scope.get(POSITIONAL).map((array) => {
      const rest = array.split(WORD_BREAK).slice(Number(count));
      return rest.join(WORD_BREAK) || (isKnown(array) ? ABSENT : COMPUTED);
    });
    scope.set(POSITIONAL, shifted);
  },
  printf: (args, frame, record) => {
    const options = Options.leading(args, '-v');
    for (const name of options.values('-v')) {
      record.assign(frame, name, [printed(options.operands), COMPUTED]);
    }
  },
});

const EVALUATE_SUBSCRIPTS = setOf('let read unset declare typeset local');

/** Applies what a shell builtin does to the variables and the working directory. */
export function applyBuiltin(
  program: string,
  args: readonly string[],
  frame: Frame,
  record: LineRecord,
): void {
  const takesNames = ['printf', 'test', '['].includes(program);
  const names = args.filter(
    (_, index) => EVALUATE_SUBSCRIPTS.has(program) || (takesNames && args[index - 1] === '-v'),
  );
  if (names.some(hidesSubstitution)) record.warn(frame, 'hidden_expansion');
  BUILTINS.get(program)?.(args, frame, record);
}
