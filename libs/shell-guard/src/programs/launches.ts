import { EMBEDDING_PROGRAMS, proxyLaunches } from './embedded-commands.ts';
import { FILE_WALKERS } from './file-walkers.ts';
import { interpreterLaunches } from './interpreters.ts';
import type { Launch } from './launch.ts';
import { SHELL_LAUNCHERS } from './shells.ts';
import { wrapperLaunches } from './wrappers.ts';

/** What a program starts, given its arguments and its input. */
export function launchesOf(
  family: string,
  args: readonly string[],
  stdin: string | undefined,
): Launch[] {
  const launcher =
    SHELL_LAUNCHERS.get(family) ?? FILE_WALKERS.get(family) ?? EMBEDDING_PROGRAMS.get(family);
  if (launcher) return launcher(args, stdin);
  return [
    ...wrapperLaunches(family, args),
    ...proxyLaunches(family, args),
    ...interpreterLaunches(family, args),
  ];
}
