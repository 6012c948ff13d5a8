import { GIT_VALUED, splitGitArguments } from '../../programs/git.ts';
import { Options } from '../../text/options.ts';
import type { CliPreset } from './preset.ts';
import { overTls } from './service-hosts.ts';

const GIT_GUARDED_SETTING = /^(https?\.|credential\.|core\.(sshcommand|askpass|gitproxy))/i;

export const git: CliPreset = {
  env: [],
  timeout_seconds: 300,
  adapter_name: 'git',
  // For a transfer with no credential. One that has a credential reaches that credential's host.
  hosts: () => overTls('github.com gitlab.com bitbucket.org codeberg.org'),
  tips: 'Call clone, fetch, pull and push alone. Local subcommands work in any command line.',
  syntax: {},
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
