import { GIT_VALUED, splitGitArguments } from '../programs/git.ts';
import { Options } from '../text/options.ts';

interface PresetVariable {
  name: string;
  optional?: boolean;
  /** The stored value is a file's content. The variable gets the path of a private copy. */
  file?: boolean;
}

export interface CliPreset {
  env: PresetVariable[];
  timeout_seconds: number;
  tips: string;
  adapter_name?: string;
  /** Patterns that are searched in all the arguments. */
  deny_args: string[];
  /** Patterns that are matched at the start of each argument. */
  deny_verbose: string[];
  /** Each word is a pattern for one argument. Flags before or between them hide nothing. */
  deny_subcommands: string[];
  /** Global flags that take a value. */
  valued_flags: string;
  /** Names another refused use, if the arguments hold one. */
  refuses?: (args: readonly string[]) => string | undefined;
}

const JQ_ENVIRONMENT = /(?<![.\w"$-])env\b(?!\s*[:"])|\$ENV\b/;

const gh: CliPreset = {
  env: [{ name: 'GH_TOKEN' }],
  timeout_seconds: 30,
  tips: 'GitHub CLI. Use --json with --jq to pick fields, since pipes are not available.',
  deny_args: [String.raw`(?i)(^|\s)(auth|secret|ssh-key|gpg-key)(\s|$)`],
  deny_verbose: ['--verbose', '-v'],
  deny_subcommands: [
    'auth|secret|ssh-key|gpg-key',
    'repo delete',
    // These print the token, or start a program of the agent's choice with it.
    'config|alias|extension|extensions|ext|codespace|cs',
  ],
  valued_flags: '-R --repo --hostname',
  refuses: (args) => {
    const filters = Options.of(args, '-q --jq').values('-q --jq');
    if (filters.some((filter) => JQ_ENVIRONMENT.test(filter))) return 'env in a --jq filter';
    const forGit = args.includes('--') ? args.slice(args.indexOf('--') + 1) : [];
    const startsProgram = Options.of(forGit).has('-c --config -u --upload-pack --template');
    return args[0] === 'repo' && startsProgram ? 'passing settings on to git' : undefined;
  },
};

const GCLOUD_DENIED = [
  'iam|auth|kms',
  'projects delete',
  'services disable',
  'config config-helper|set',
  'components|interactive|meta',
];

const gcloud: CliPreset = {
  env: [{ name: 'GOOGLE_APPLICATION_CREDENTIALS', file: true }],
  timeout_seconds: 120,
  tips: 'Google Cloud CLI. Use --format=json and --filter, since pipes are not available.',
  deny_args: [String.raw`(?i)--verbosity[=\s]debug`],
  deny_verbose: ['--log-http', '--flags-file'],
  deny_subcommands: GCLOUD_DENIED.flatMap((path) => [path, `alpha|beta|preview ${path}`]),
  valued_flags: '--project --account --configuration --format --verbosity --billing-project',
};

const aws: CliPreset = {
  env: [
    { name: 'AWS_ACCESS_KEY_ID' },
    { name: 'AWS_SECRET_ACCESS_KEY' },
    { name: 'AWS_DEFAULT_REGION', optional: true },
  ],
  timeout_seconds: 60,
  tips: 'AWS CLI. Use --output json and --query, since pipes are not available.',
  deny_args: [],
  // It accepts shortened options.
  deny_verbose: ['--deb(ug?)?$'],
  deny_subcommands: [
    'iam|organizations|configure|history',
    'sts assume.*|get-session-token|get-federation-token',
    'ec2 terminate.*',
    'ecr|ecr-public|codeartifact get-login.*|get-authorization-token|login',
    'eks get-token',
  ],
  valued_flags: '--region --profile --output --query --endpoint-url --color --ca-bundle',
};

const kubectl: CliPreset = {
  env: [{ name: 'KUBECONFIG', file: true }],
  timeout_seconds: 60,
  tips: 'Kubernetes CLI. Use -o json or -o jsonpath, since pipes are not available.',
  deny_args: [],
  // Another server would be sent the credential, and another kubeconfig can start a program.
  deny_verbose: ['--(server|kubeconfig|kuberc)(=|$)', '-s(=|$|http)'],
  deny_subcommands: [
    String.raw`delete (.*,)?(namespaces?|ns|nodes?|no)([,/.].*)?`,
    'drain|cordon|proxy',
    'config view|set.*',
    'create token',
  ],
  valued_flags: '-n --namespace --context --cluster --user -o --output -l --selector -f --filename',
  refuses: (args) => {
    const namesOne = args.some((argument) => /^(namespaces?|ns|nodes?|no)\//i.test(argument));
    return args.includes('delete') && namesOne ? 'deleting a namespace or a node' : undefined;
  },
};

const terraform: CliPreset = {
  env: [{ name: 'TF_TOKEN_app_terraform_io', optional: true }],
  timeout_seconds: 300,
  tips: 'Terraform. Pass -input=false, and -chdir=DIR in place of cd.',
  deny_args: [],
  deny_verbose: [],
  deny_subcommands: ['destroy|force-unlock|console|login|logout'],
  valued_flags: '',
  refuses: (args) => {
    const destroys = args.some((argument) => /^--?destroy(=(?!false)|$)/.test(argument));
    return destroys && args.includes('apply') ? 'apply -destroy' : undefined;
  },
};

const GIT_GUARDED_SETTING = /^(https?\.|credential\.|core\.(sshcommand|askpass|gitproxy))/i;

const git: CliPreset = {
  env: [],
  timeout_seconds: 300,
  adapter_name: 'git',
  tips: 'Call clone, fetch, pull and push alone. Local subcommands work in any command line.',
  deny_args: [],
  deny_verbose: [],
  deny_subcommands: ['daemon|credential(-.*)?'],
  valued_flags: GIT_VALUED,
  refuses: (args) => {
    const { globals, subcommand, rest } = splitGitArguments(args);
    const settings = Options.of(globals, GIT_VALUED).values('-c --config-env');
    if (subcommand === 'clone')
      settings.push(...Options.of(rest, '-c --config').values('-c --config'));
    if (settings.some((setting) => GIT_GUARDED_SETTING.test(setting))) {
      return 'overriding http, credential or ssh settings';
    }
    if (subcommand !== 'config') return undefined;
    if (Options.of(rest).has('--global --system')) return 'global or system configuration';
    return rest.some((word) => /^credential\./i.test(word)) ? 'a credential helper' : undefined;
  },
};

export const CLI_PRESETS = { gh, gcloud, aws, kubectl, terraform, git } as const;

const PRESETS_BY_NAME = new Map(Object.entries(CLI_PRESETS));

export const presetOf = (name: string | undefined): CliPreset | undefined =>
  PRESETS_BY_NAME.get(name ?? '');
