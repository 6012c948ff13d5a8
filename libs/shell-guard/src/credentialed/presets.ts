import { listOf } from '../text/names.ts';
import { aws } from './presets/aws.ts';
import { gcloud } from './presets/gcloud.ts';
import { gh } from './presets/gh.ts';
import { git } from './presets/git.ts';
import { kubectl } from './presets/kubectl.ts';
import type { CliPreset } from './presets/preset.ts';
import { terraform } from './presets/terraform.ts';

export const CLI_PRESETS = { gh, gcloud, aws, kubectl, terraform, git } as const;

const PRESETS_BY_NAME = new Map(Object.entries(CLI_PRESETS));

/** Libraries start these to learn about the machine and the terminal. */
const COMMON_HELPERS = listOf('uname lsb_release getconf hostname tput stty infocmp');

type WorkspaceCode = 'never' | 'ask' | 'allow';

interface RegisteredCli {
  binary_name: string;
  preset?: string;
  helpers?: string[];
  workspace_code?: WorkspaceCode;
}

export const presetOf = (name: string | undefined): CliPreset | undefined =>
  PRESETS_BY_NAME.get(name ?? '');

/** A preset's own program is guarded as that preset, even if the configuration names none. */
export const presetFor = ({ preset, binary_name }: RegisteredCli): CliPreset | undefined =>
  presetOf(preset ?? binary_name.toLowerCase());

export const helpersOf = (cli: RegisteredCli): string[] => [
  ...COMMON_HELPERS,
  ...listOf(presetFor(cli)?.helpers ?? ''),
  ...(cli.helpers ?? []),
];

/** Whether this call may run the workspace's code. With `never`, the sandbox sees to it. */
export function workspaceCodeFor(cli: RegisteredCli, args: readonly string[]): WorkspaceCode {
  const needsIt = presetFor(cli)?.runsWorkspaceCode?.(args);
  if (needsIt === false) return 'never';
  return cli.workspace_code ?? (needsIt ? 'ask' : 'never');
}
