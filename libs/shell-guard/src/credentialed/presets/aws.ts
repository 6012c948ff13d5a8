import type { CliPreset } from './preset.ts';
import { AWS_HOSTS } from './service-hosts.ts';

export const aws: CliPreset = {
  env: [
    { name: 'AWS_ACCESS_KEY_ID' },
    { name: 'AWS_SECRET_ACCESS_KEY' },
    { name: 'AWS_DEFAULT_REGION', optional: true },
  ],
  // Or it would act as the machine that it runs on.
  defaults: { AWS_EC2_METADATA_DISABLED: 'true' },
  timeout_seconds: 60,
  hosts: () => AWS_HOSTS,
  tips: 'AWS CLI. Use --output json and --query, since pipes are not available.',
  helpers: 'groff troff grotty mandoc cat session-manager-plugin',
  syntax: { shortens: true },
  valued_flags: '--region --profile --output --query --color',
  deny_flags: '--debug --endpoint-url --no-verify-ssl --ca-bundle',
  deny_subcommands: [
    'iam|organizations|configure|history|login|logout|sso|sso-oidc',
    'sts assume.*|get-session-token|get-federation-token|get-.*-token',
    'ec2 terminate.*',
    'ecr|ecr-public|codeartifact get-login.*|get-authorization-token|login',
    'eks get-token',
    'codecommit credential-helper',
    'rds|dsql generate-db-.*',
    // It sends the signed request to an address among its arguments.
    'machinelearning predict',
  ],
  refuses: (args) =>
    // It expands variables in the names of files.
    args.some((word) => /\$\{?AWS_(ACCESS|SECRET|SESSION|SECURITY|BEARER)/.test(word))
      ? "naming its credential's variables"
      : undefined,
};
