import { listOf } from '../text/names.ts';
import { Options } from '../text/options.ts';
import { argvLaunch, scriptLaunches, type Launcher } from './launch.ts';

export const GIT_VALUED = `-C -c --git-dir --work-tree --namespace --config-env --attr-source
  --super-prefix --shallow-file`;

export interface GitArguments {
  /** Git's own options, before the subcommand. */
  globals: string[];
  subcommand: string | undefined;
  rest: string[];
}

export function splitGitArguments(args: readonly string[]): GitArguments {
  const valued = listOf(GIT_VALUED);
  let index = 0;
  while (args[index]?.startsWith('-')) index += valued.includes(args[index] ?? '') ? 2 : 1;
  return { globals: args.slice(0, index), subcommand: args[index], rest: args.slice(index + 1) };
}

const COMMAND_SETTING =
  /^(core\.(pager|editor|sshcommand|fsmonitor|askpass)|sequence\.editor|diff\.external|pager\..*)$/i;

function commandInSetting(name: string, value: string): string {
  if (value.startsWith('!')) return value.slice(1);
  return COMMAND_SETTING.test(name) ? value : '';
}

/** Git runs commands from some of its settings and options. */
export const git: Launcher = (args) => {
  const { globals, subcommand, rest } = splitGitArguments(args);
  const sources = Options.of(globals, GIT_VALUED)
    .values('-c')
    .map((setting) => {
      const [name = '', ...value] = setting.split('=');
      return commandInSetting(name, value.join('='));
    });
  const [first, ...others] = Options.leading(rest).operands;
  if (subcommand === 'bisect' && first === 'run') return argvLaunch(others);
  if (subcommand === 'config') sources.push(commandInSetting(first ?? '', others[0] ?? ''));
  if (subcommand === 'submodule' && first === 'foreach') {
    sources.push(Options.leading(others).operands.join(' '));
  }
  let flags = '--upload-pack --receive-pack';
  if (subcommand === 'rebase' || subcommand === 'difftool') flags = '-x --exec --extcmd';
  if (subcommand === 'filter-branch') flags = '--tree-filter --index-filter --msg-filter';
  if (subcommand !== 'commit') sources.push(...Options.of(rest, flags).values(flags));
  return scriptLaunches(sources);
};
