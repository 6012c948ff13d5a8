import { posix } from 'node:path';
import { splitGitArguments } from '#shell-guard';
import type { CredentialAdapter } from '../credential.adapter.ts';
import { runComposite } from './git-composite.ts';
import { parseTransfer } from './git-options.ts';
import { runTransfer } from './git-transfer.ts';

const TRANSFERS = new Set(['clone', 'fetch', 'push', 'ls-remote', 'remote', 'archive']);

/** Each `-C` counts from the one before. */
function directoryOf(globals: readonly string[]): string {
  const steps = globals.filter((_, index) => globals[index - 1] === '-C');
  const path = steps.reduce(
    (from, step) => (step.startsWith('/') ? step : posix.join(from, step)),
    '.',
  );
  return path.startsWith('/') ? path : `./${path}`;
}

/** Gives git a user's token or SSH key, for one host, and only while it talks to that host. */
export const gitAdapter: CredentialAdapter = {
  name: 'git',
  async run(call) {
    const { globals, subcommand = '', rest } = splitGitArguments(call.args);
    if (subcommand === 'pull') return runComposite(call, ['fetch']);
    if (subcommand === 'submodule') return runComposite(call, ['clone', 'fetch']);

    const site = { globals, directory: directoryOf(globals) };
    const outcome = TRANSFERS.has(subcommand)
      ? await runTransfer(call, site, parseTransfer(subcommand, rest))
      : undefined;
    return outcome ?? call.runPlain({ argv: [call.program, ...call.args] });
  },
};
