import type { CliPreset } from './preset.ts';
import { GOOGLE_HOSTS } from './service-hosts.ts';

const DENIED = [
  'iam|auth|kms',
  'projects delete',
  'services disable',
  'config config-helper|set',
  'components|interactive|meta|init|info|feedback|docker',
  'anthos auth',
  'artifacts go auth',
  'sql generate-login-token',
  'edge-cloud container clusters print-access-token',
];

/** A location becomes part of the API's host name, where these would end it. */
const ODD_LOCATION = /[/\\.:@#?%]/;
const ODD_LOCATION_IN_NAME = /(^|\/)projects\/[^/]+\/(locations|regions|zones)\/[\w-]*[\\.:@#?%]/;
const FULL_NAME = /^(https:\/\/\w+\.googleapis\.com\/[\w/]{1,32}\/)?projects\/[\w.:-]+\/[\w/-]+$/;

export const gcloud: CliPreset = {
  env: [{ name: 'GOOGLE_APPLICATION_CREDENTIALS', file: true }],
  defaults: {
    // Or it would act as the machine that it runs on.
    CLOUDSDK_CORE_CHECK_GCE_METADATA: 'false',
    CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: 'true',
    CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: 'true',
  },
  settings_variable: 'CLOUDSDK_CONFIG',
  timeout_seconds: 120,
  hosts: () => GOOGLE_HOSTS,
  tips: 'Google Cloud CLI. Use --format=json and --filter, since pipes are not available.',
  helpers: 'gcloud-crc32c gke-gcloud-auth-plugin file ssh scp ssh-keygen',
  syntax: {},
  valued_flags: '--project --account --configuration --format --verbosity --billing-project',
  deny_flags: `--log-http --flags-file --credential-file-override --access-token-file
    --authorization-token-file --universe-domain --iap-tunnel-url-override --spanner-host
    --gcs-api-endpoint --ssh-flag --scp-flag --ssh-key-file --json-key --private-key-file`,
  deny_subcommands: DENIED.map((path) => path.replaceAll('-', '[-_]')).flatMap((path) => [
    path,
    `alpha|beta|preview ${path}`,
  ]),
  refuses: (args, flags) => {
    if (flags.values('--verbosity').some((level) => /debug/i.test(level))) return 'debug verbosity';
    if (args.includes('ssh') && args.includes('--')) return 'passing options on to ssh';
    if (args.some((word) => /\$\{?(GOOGLE_APPLICATION_CREDENTIALS|CLOUDSDK_)/.test(word))) {
      return "naming its credential's variables";
    }
    const locations = flags.values('--location --region --zone');
    const isOdd =
      locations.some((place) => ODD_LOCATION.test(place) && !FULL_NAME.test(place)) ||
      args.some((word) => ODD_LOCATION_IN_NAME.test(word));
    return isOdd ? 'a location that is not a plain name' : undefined;
  },
};
