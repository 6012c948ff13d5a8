import { posix } from 'node:path';
import type { CommandOutcome } from '#sandbox';
import type { CliCall } from '../credential.adapter.ts';
import { isLocal, parseAddress } from './git-address.ts';
import { accessTo } from './git-credential.ts';
import { optionOf, refusal, type Transfer, wordsOf } from './git-options.ts';
import { INSPECT_SCRIPT, Repository } from './git-repository.ts';
import { CLONE_SCRIPT, FROZEN_SCRIPT } from './transfer-scripts.ts';

/** Where a transfer happens. */
export interface Site {
  /** Git's global options. Only the git that inspects, and holds no credential, gets them. */
  globals: string[];
  directory: string;
}

export const hasSucceeded = ({ ending, exitCode }: CommandOutcome): boolean =>
  ending === 'exited' && exitCode === 0;

function remotesOf(transfer: Transfer, repository: Repository): string[] {
  const { subcommand, operands } = transfer;
  if (subcommand === 'archive') return [optionOf(transfer, '--remote')?.value ?? '.'];
  if (subcommand === 'remote') {
    const [verb, ...names] = operands;
    if (!['update', 'show', 'prune', 'set-head'].includes(verb ?? '')) {
      throw refusal(`git remote ${verb} cannot be run with a credential. Fetch as a second step.`);
    }
    if (verb === 'update' && names.length === 0) return repository.remotes;
    return verb === 'set-head' ? names.slice(0, 1) : names;
  }
  if (subcommand === 'fetch' && optionOf(transfer, '--all')) return repository.remotes;
  if (subcommand === 'fetch' && optionOf(transfer, '-m', '--multiple')) return operands;
  return [operands[0] ?? repository.defaultRemote(subcommand === 'push')];
}

/** A submodule has settings of its own, which are not frozen. */
function withoutRecursion(transfer: Transfer): Transfer {
  if (transfer.subcommand !== 'fetch' && transfer.subcommand !== 'push') return transfer;
  const options = transfer.options.filter(({ name }) => name !== '--recurse-submodules');
  return { ...transfer, options: [...options, { name: '--no-recurse-submodules' }] };
}

async function clone(
  call: CliCall,
  { directory }: Site,
  transfer: Transfer,
): Promise<CommandOutcome | undefined> {
  const [address = '', destination = '', ...extra] = transfer.operands;
  if (isLocal(address) || extra.length > 0) return undefined;
  const name = posix.basename(destination).replace(/^[.-]+/, '') || 'repository';
  const operands = destination ? [address, name] : [address];
  return call.runInjected({
    ...accessTo([parseAddress(address)], call.userCredentials),
    argvPrefix: ['/bin/sh', '-c', CLONE_SCRIPT, 'sh', directory, destination, call.program],
    args: wordsOf({ ...transfer, operands }),
  });
}

/** Runs a transfer with the credential. Gives undefined for a local one, which needs none. */
export async function runTransfer(
  call: CliCall,
  site: Site,
  transfer: Transfer,
): Promise<CommandOutcome | undefined> {
  if (transfer.subcommand === 'clone') return clone(call, site, transfer);

  const argv = ['/bin/sh', '-c', INSPECT_SCRIPT, 'sh', call.program, ...site.globals];
  const inspection = await call.runPlain({ argv });
  if (!hasSucceeded(inspection)) {
    return { ...inspection, stdout: { head: '', omittedBytes: 0, tail: '' } };
  }
  const repository = new Repository(inspection);
  const addresses = remotesOf(transfer, repository)
    .flatMap((remote) => repository.addressesOf(remote, transfer.subcommand === 'push'))
    .filter((address) => !isLocal(address));
  if (addresses.length === 0) return undefined;

  const access = accessTo(addresses.map(parseAddress), call.userCredentials);
  const { gitFolder, commonFolder, workTree } = repository;
  return call.runInjected({
    ...access,
    argvPrefix: ['/bin/sh', '-c', FROZEN_SCRIPT, 'sh', site.directory, commonFolder, call.program],
    args: wordsOf(withoutRecursion(transfer)),
    environment: {
      ...access.environment,
      ...(gitFolder && { GIT_DIR: gitFolder }),
      ...(workTree && { GIT_WORK_TREE: workTree }),
    },
    secretFiles: { ...access.secretFiles, TOOLPLANE_GIT_CONFIG: repository.frozenConfiguration },
  });
}
