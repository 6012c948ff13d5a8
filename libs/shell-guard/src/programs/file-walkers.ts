import { READINGS_MAX, checkSize } from '../reader/limits.ts';
import { quoteForShell, setOf, tableOf } from '../text/names.ts';
import { Options } from '../text/options.ts';
import { COMPUTED, derivedFrom, isKnown } from '../text/unknown-text.ts';
import { argvLaunch, scriptLaunches, type Launch, type Launcher } from './launch.ts';

const FIND_ACTIONS = setOf('-exec -execdir -ok -okdir');

export interface FindCommand {
  starts: string[];
  /** Tests and actions, without the commands that it runs. */
  expression: string[];
  commands: string[][];
}

export function readFind(args: readonly string[]): FindCommand {
  const find: FindCommand = { starts: [], expression: [], commands: [] };
  let command: string[] | undefined;
  for (const argument of args) {
    if (command) {
      const ends = argument === ';' || (argument === '+' && command.at(-1)?.includes('{}'));
      if (ends) command = undefined;
      else command.push(argument);
    } else if (FIND_ACTIONS.has(argument)) {
      command = [];
      find.commands.push(command);
    } else if (find.expression.length > 0 || /^([(!]$|-(?![HLPEXdsx]$|O\d))/.test(argument)) {
      find.expression.push(argument);
    } else if (!argument.startsWith('-')) {
      find.starts.push(argument);
    }
  }
  if (find.starts.length === 0) find.starts.push('.');
  return find;
}

/** A stand-in for the paths that `find` meets below each of its starting points. */
export const foundPaths = ({ starts }: FindCommand): string[] =>
  starts.slice(0, READINGS_MAX).map((start) => `${start}/${COMPUTED}`);

const fill = (argv: readonly string[], marker: string, item: string): string[] =>
  argv.map((argument) => argument.replaceAll(marker, () => item));

const find: Launcher = (args) => {
  const command = readFind(args);
  // Within a longer word, the starting point would only be mistaken for an absolute path.
  const place = (argument: string, path: string): string =>
    argument.startsWith('{}') ? path + argument.slice(2) : argument.replaceAll('{}', COMPUTED);
  const paths = foundPaths(command);
  checkSize(paths.join('').length * args.length);
  return paths.flatMap((path) =>
    command.commands.flatMap((argv) => argvLaunch(argv.map((word) => place(word, path)))),
  );
};

const XARGS_VALUED = `-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs
  -s --max-chars --process-slot-var`;

const xargs: Launcher = (args, stdin = COMPUTED) => {
  const options = Options.leading(args, XARGS_VALUED);
  const { operands } = options;
  if (operands.length === 0) return [];
  const input = options.has('-a --arg-file') ? COMPUTED : stdin.trim();
  const lines = input.split(/[\n\0]/, READINGS_MAX);
  const launch = (argv: string[]): Launch => ({ kind: 'argv', argv, takesInput: true });

  const attached = args
    .slice(0, -operands.length)
    .flatMap((flag) => /^-i(.+)/.exec(flag)?.[1] ?? []);
  const [marker = '{}'] = [...attached, ...options.values('-I -J --replace')];
  if (options.has('-I -J -i --replace')) {
    checkSize(
      input.length * operands.join('').split(marker || '{}').length +
        lines.length * operands.length,
    );
    return lines.map((line) => launch(fill(operands, marker || '{}', line)));
  }
  if (options.has('-0 --null -d --delimiter')) return [launch([...operands, ...lines])];
  const words = input.match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
  return [launch([...operands, ...words.map((word) => word.replace(/["'\\]/g, ''))])];
};

const parallel: Launcher = (args, stdin = COMPUTED) => {
  const { operands } = Options.leading(args, '-j --jobs -n -N -a -I -S -P --colsep --timeout');
  const split = operands.findIndex((operand) => operand.startsWith(':::'));
  const template = (split < 0 ? operands : operands.slice(0, split)).join(' ');
  const items = split < 0 ? stdin.trim().split('\n') : operands.slice(split + 1);
  if (template === '') return scriptLaunches(items);
  const words = items.map((item) => (isKnown(item) ? quoteForShell(item) : derivedFrom(item)));
  const slotted = template.replace(/\{[\d./#%]*\}/g, COMPUTED);
  return scriptLaunches([`${slotted} ${words.join(' ')}`]);
};

const fd: Launcher = (args) => {
  const start = args.findIndex((argument) => /^(-[xX]|--exec(-batch)?)$/.test(argument));
  return start < 0 ? [] : argvLaunch([...fill(args.slice(start + 1), '{}', COMPUTED), COMPUTED]);
};

export const FILE_WALKERS = tableOf<Launcher>({ find, xargs, parallel, 'fd fdfind': fd });
