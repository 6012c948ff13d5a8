import type { SecureCliConfig } from '#config';
import { presetFor, presetOf } from '#shell-guard';

/** Variables that make a program load code, or start another program of the setter's choice. */
const CHOOSES_CODE = [
  /^(LD_|DYLD_|BASH_|PYTHON|PERL5|CLOUDSDK_PYTHON|GIT_CONFIG|TF_CLI_|XDG_)/,
  /(^|_)(ASKPASS|BROWSER|EDITOR|PAGER|EXTERNAL_DIFF)$/,
  /^GIT_(SSH|SSH_COMMAND|PROXY_COMMAND|EXEC_PATH|TEMPLATE_DIR|ALLOW_PROTOCOL)$/,
  /^(PATH|HOME|SHELL|ENV|VISUAL|GCONV_PATH|NODE_OPTIONS)$/,
  /^(GH_CONFIG_DIR|AWS_CONFIG_FILE|CLOUDSDK_CONFIG)$/,
  // These would let it sign in as the machine that it runs on.
  /^(AWS_EC2_METADATA_|AWS_CONTAINER_|GCE_METADATA_|CLOUDSDK_CORE_CHECK_GCE_METADATA$)/,
];

export const choosesCode = (variable: string): boolean =>
  CHOOSES_CODE.some((pattern) => pattern.test(variable));

/** Whether the CLI is a preset's own program, under no other preset or adapter. */
export function isPresetProgram({ binary_name, preset, adapter_name }: SecureCliConfig): boolean {
  const own = presetOf(binary_name);
  if (!own || (preset ?? binary_name) !== binary_name) return false;
  return adapter_name === undefined || adapter_name === (own.adapter_name ?? 'passthrough');
}

/** Terraform does so by its nature, and who approves its calls is the tenant's own affair. */
export const opensWorkspaceCode = (cli: SecureCliConfig): boolean =>
  (cli.workspace_code ?? 'never') !== 'never' && !presetFor(cli)?.runsWorkspaceCode;
