import { tableOf } from '../text/names.ts';
import { Options } from '../text/options.ts';
import { COMPUTED } from '../text/unknown-text.ts';
import { git } from './git.ts';
import { scriptLaunches, type Launch, type Launcher } from './launch.ts';
import { make } from './makefile.ts';

/** For options whose value is a command. Only the full spelling of a long one counts. */
const inOptions =
  (...names: string[]): Launcher =>
  (args) =>
    scriptLaunches(
      args.map((argument, index) => {
        if (names.includes(argument)) return args[index + 1] ?? '';
        const name = names.find((candidate) => argument.startsWith(`${candidate}=`));
        return name === undefined ? '' : argument.slice(name.length + 1);
      }),
    );

export const SED_VALUED = '-e --expression -f --file -l --line-length';

const SED_EXECUTE = /(?:^|[;\n{])\s{0,8}(?:\d+|\$)?e(?:\s+([^\n]+)|$)/;
const SED_SUBSTITUTE_EXECUTE =
  /^s([/|#,@])(?:\\.|(?!\1)[^\\])*\1(?:\\.|(?!\1)[^\\])*\1[gipI]*e[gipI]*$/;

const sed: Launcher = (args) => {
  const options = Options.of(args, SED_VALUED);
  const given = options.values('-e --expression');
  const scripts = given.length > 0 ? given : options.operands.slice(0, 1);
  return scriptLaunches(
    scripts.map((script) => {
      if (SED_SUBSTITUTE_EXECUTE.test(script)) return COMPUTED;
      // Text to insert or substitute may hold anything, so only a script without any is read.
      const found = /^[^sacyi/]*e/.test(script) ? SED_EXECUTE.exec(script) : null;
      return found ? (found[1] ?? COMPUTED) : '';
    }),
  );
};

const tar: Launcher = (args, stdin) => [
  ...inOptions('--to-command', '--use-compress-program', '-I', '--rsh-command')(args, stdin),
  ...scriptLaunches(
    args.map((word) => /^(?:--checkpoint-action=)?exec=(.*)/s.exec(word)?.[1] ?? ''),
  ),
];

const shellEscapes: Launcher = (args) =>
  scriptLaunches(
    args.map((argument) => /^(?:[+:]{0,2}!|\.?shell |\.system )(.+)/s.exec(argument)?.[1] ?? ''),
  );

/** What `ssh` and its kin run on this machine in order to connect. */
export function proxyLaunches(family: string, args: readonly string[]): Launch[] {
  if (!/^(ssh|scp|sftp)$/.test(family)) return [];
  return scriptLaunches(
    args.map((word) => /^(?:-o)?(?:proxy|local)command[= ](.+)/is.exec(word)?.[1] ?? ''),
  );
}

/** Programs with another main job that can be told to run a command. */
export const EMBEDDING_PROGRAMS = tableOf<Launcher>({
  git,
  'make gmake': make,
  tar,
  'sed gsed': sed,
  'vi vim nvim ex gdb sqlite3': shellEscapes,
  rsync: inOptions('-e', '--rsh'),
  sort: inOptions('--compress-program'),
  split: inOptions('--filter'),
  rg: inOptions('--pre'),
  zip: inOptions('-TT', '--unzip-command'),
  man: inOptions('-P', '--pager', '--html'),
  'nix-shell': inOptions('--run', '--command'),
  nodemon: inOptions('-x', '--exec'),
  'hyperfine concurrently': (args) =>
    scriptLaunches(Options.of(args, '-w --warmup -r --runs -n --names -c').operands),
});
