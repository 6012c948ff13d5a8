import type { CliPreset } from './preset.ts';

const DESTROY = /^--?destroy(=(?!(false|f|0)$)|$)/i;
const SAVES_PLAN = /^--?out(=|$)/;

export const terraform: CliPreset = {
  env: [{ name: 'TF_TOKEN_app_terraform_io', optional: true }],
  defaults: { CHECKPOINT_DISABLE: '1' },
  timeout_seconds: 300,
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
