import { quoteForShell, setOf, tableOf } from '../text/names.ts';
import { Options } from '../text/options.ts';
import { scriptLaunches, type Launch, type Launcher } from './launch.ts';

const SHELL_NAMES = 'sh bash rbash dash ash hush zsh ksh mksh pdksh yash posh csh tcsh fish';
export const SHELLS = setOf(SHELL_NAMES);

/** A shell takes `+x` as it takes `-x`, and `-` as it takes `--`. */
export function shellOptions(args: readonly string[]): Options {
  const flagCount = args.findIndex(
    (argument, index) => !/^[-+]/.test(argument) && !/^[-+]\w*[oO]$/.test(args[index - 1] ?? ''),
  );
  const spelled = args.flatMap((argument, index) => {
    if (flagCount >= 0 && index >= flagCount) return [argument];
    if (argument === '-') return ['--'];
    // Unlike getopt, a shell reads on in a bundle after `o`, whose value is the next argument.
    const flags = argument.replace(/^\+/, '-');
    return /^-\w*[oO]/.test(flags) ? [`${flags.replace(/[oO]/g, '')}o`] : [flags];
  });
  return Options.leading(spelled, '-o --rcfile --init-file --command');
}

const shell: Launcher = (args) => {
  const options = shellOptions(args);
  const [first, ...rest] = options.operands;
  if (options.has('-n --version --help') && !options.has('-c')) return [];
  const launches = scriptLaunches(options.values('--command'));
  for (const path of options.values('--rcfile --init-file')) launches.push({ kind: 'file', path });
  if (options.has('-c')) {
    launches.push({ kind: 'script', source: first ?? '', name: rest[0], args: rest.slice(1) });
  } else if (first === undefined || options.has('-s')) {
    launches.push({ kind: 'file', path: '-', args: options.operands });
  } else {
    launches.push({ kind: 'file', path: first, args: rest });
  }
  return launches;
};

const env: Launcher = (args) => {
  const options = Options.leading(args, '-u --unset -C --chdir -S --split-string -a --argv0 -P');
  const operands = options.operands[0] === '-' ? options.operands.slice(1) : options.operands;
  const [text] = options.values('-S --split-string');
  if (text !== undefined) {
    const words = [text.replaceAll('\\_', ' '), ...operands.map(quoteForShell)];
    return scriptLaunches([`${text.startsWith('-') ? 'env ' : ''}${words.join(' ')}`]);
  }
  const start = operands.findIndex((operand) => !operand.includes('='));
  if (start < 0) return [];
  const [directory] = options.values('-C --chdir');
  const assignments = operands.slice(0, start);
  return [{ kind: 'argv', argv: operands.slice(start), assignments, directory }];
};

function inSameShell(args: readonly string[]): Launch[] {
  const options = Options.leading(args);
  if (options.has('-v -V')) return [];
  return [{ kind: 'argv', argv: options.operands, inSameShell: true }];
}

export const SHELL_LAUNCHERS = tableOf<Launcher>({
  [SHELL_NAMES]: shell,
  env,
  'command builtin': inSameShell,
  eval: (args) => {
    const source = (args[0] === '--' ? args.slice(1) : args).join(' ');
    return [{ kind: 'script', source, inSameShell: true, isEval: true }];
  },
  'source .': (args) => {
    const [path, ...rest] = Options.leading(args).operands;
    return path === undefined ? [] : [{ kind: 'file', path, args: rest, inSameShell: true }];
  },
  trap: (args) => {
    const [action = '-', ...signals] = Options.leading(args).operands;
    return action === '-' || signals.length === 0 ? [] : scriptLaunches([action]);
  },
  alias: (args) => scriptLaunches(args.map((pair) => /=(.*)/s.exec(pair)?.[1] ?? '')),
  'mapfile readarray compgen complete': (args) =>
    scriptLaunches(Options.of(args, '-C').values('-C')),
});
