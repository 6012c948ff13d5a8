import { splitGitArguments } from '../programs/git.ts';
import { setOf } from '../text/names.ts';
import { Options } from '../text/options.ts';
import { isKnown } from '../text/unknown-text.ts';

const ALWAYS_REMOTE = setOf('clone fetch pull push ls-remote');

/** Whether git would reach a remote, and so may need a credential. */
export function gitNeedsCredential(args: readonly string[]): boolean {
  const { subcommand = '', rest } = splitGitArguments(args);
  if (ALWAYS_REMOTE.has(subcommand) || !isKnown(subcommand)) return true;
  const options = Options.of(rest);
  const [action = ''] = options.operands;
  switch (subcommand) {
    case 'submodule':
      return action === 'add' || action === 'update';
    case 'remote':
      return ['update', 'show', 'prune', 'set-head'].includes(action) && !options.has('-n');
    case 'archive':
      return options.has('--remote');
    default:
      return false;
  }
}
