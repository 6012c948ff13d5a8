import type { CliPreset } from './preset.ts';
import { AWS_HOSTS, AZURE_HOSTS, GITHUB_HOSTS, GOOGLE_HOSTS, overTls } from './service-hosts.ts';

const REGISTRIES = overTls('*.terraform.io releases.hashicorp.com registry.opentofu.org');

/** A token's variable spells its host, with `_` for a dot and `__` for a hyphen. */
function hostsFor(variable: string): string[] {
  const [, spelled] = /^TF_TOKEN_(\w+)$/.exec(variable) ?? [];
  if (spelled) return overTls(spelled.replaceAll('__', '-').replaceAll('_', '.'));
  if (variable.startsWith('AWS_')) return AWS_HOSTS;
  if (variable.startsWith('GOOGLE_')) return GOOGLE_HOSTS;
  return variable.startsWith('ARM_') ? AZURE_HOSTS : [];
}

const DESTROY = /^--?destroy(=(?!(false|f|0)$)|$)/i;
const SAVES_PLAN = /^--?out(=|$)/;

export const terraform: CliPreset = {
  env: [{ name: 'TF_TOKEN_app_terraform_io', optional: true }],
  defaults: { CHECKPOINT_DISABLE: '1' },
  timeout_seconds: 300,
  hosts: (variables) => [
    ...REGISTRIES,
    ...GITHUB_HOSTS,
    ...Object.keys(variables).flatMap(hostsFor),
  ],
  tips: 'Terraform. Pass -input=false, and -chdir=DIR in place of cd.',
  // Providers, provisioners and backends all come from the configuration.
  runsWorkspaceCode: (args) =>
    !/^(version|fmt)$/.test(args.find((word) => !word.startsWith('-')) ?? 'version'),
  syntax: {},
  valued_flags: '',
  deny_subcommands: ['destroy|force-unlock|console|login|logout'],
  refuses: (args) => {
    if (!args.some((word) => DESTROY.test(word))) return undefined;
    if (args.includes('apply')) return 'apply -destroy';
    return args.some((word) => SAVES_PLAN.test(word)) ? 'saving a -destroy plan' : undefined;
  },
};
