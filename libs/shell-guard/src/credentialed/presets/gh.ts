import { Options } from '../../text/options.ts';
import type { Flags } from '../../text/flags.ts';
import type { CliPreset } from './preset.ts';
import { GITHUB_HOSTS, overTls } from './service-hosts.ts';

/** The word as a field, as a whole string or as an object's first key. */
const JQ_HARMLESS_ENV = /(?<![\d.])\.env\b|"env"|\{ *env *:/g;
/** jq has no eval, so these two names are its only ways to the environment. */
const JQ_ENVIRONMENT = /(?<![A-Za-z_])env(?!\w)|\$\s*ENV(?!\w)/;

const GITHUB_API = /^https:\/\/(api|uploads)\.github\.com\//;

function leavesGitHub(args: readonly string[], flags: Flags): boolean {
  if (flags.values('--hostname').some((host) => host !== 'github.com')) return true;
  const addresses = args.filter((word) => /^[\w{}:+.-]*:\/\//.test(word));
  return args.includes('api') && addresses.some((address) => !GITHUB_API.test(address));
}

export const gh: CliPreset = {
  env: [{ name: 'GH_TOKEN' }],
  defaults: { GH_NO_UPDATE_NOTIFIER: '1', GH_TELEMETRY: 'false' },
  settings_variable: 'GH_CONFIG_DIR',
  timeout_seconds: 30,
  hosts: ({ GH_HOST: host = 'github.com' }) =>
    // The logs and artifacts of Actions are served from the last.
    host === 'github.com'
      ? [...GITHUB_HOSTS, ...overTls('*.blob.core.windows.net')]
      : overTls(`*.${host}`),
  tips: 'GitHub CLI. Use --json with --jq to pick fields, since pipes are not available.',
  syntax: { bundles: { valuedLetters: 'qRHXFb' } },
  valued_flags: '-R --repo --hostname',
  deny_args: [String.raw`(?i)(^|\s)(auth|secret|ssh-key|gpg-key)(\s|$)`],
  deny_flags: '--verbose -v',
  deny_subcommands: [
    'auth|secret|ssh-key|gpg-key',
    'repo delete',
    // These print the token, or start a program of the agent's choice with it.
    'config|alias|extension|extensions|ext|codespace|cs|copilot',
  ],
  refuses: (args, flags) => {
    const filters = flags.values('-q --jq').map((filter) => filter.replace(JQ_HARMLESS_ENV, ' '));
    if (filters.some((filter) => JQ_ENVIRONMENT.test(filter))) return 'env in a --jq filter';
    if (leavesGitHub(args, flags)) return 'naming a host, since a path reaches its own';
    const forGit = args.includes('--') ? args.slice(args.indexOf('--') + 1) : [];
    const startsProgram = Options.of(forGit).has('-c --config -u --upload-pack --template');
    return args.includes('repo') && startsProgram ? 'passing settings on to git' : undefined;
  },
};
