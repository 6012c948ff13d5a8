import { createHash } from 'node:crypto';
import { Fault } from '#contracts';
import type { CapturedOutput, CommandOutcome } from '#sandbox';
import type { CliCall } from '../credential.adapter.ts';
import { parseTransfer, refusal } from './git-options.ts';
import { hasSucceeded, runTransfer } from './git-transfer.ts';

const TRANSFER_COUNT_MAX = 64;
const REQUEST_MARK = '\0transfer\0';

/** Stands in for git wherever git starts itself. It asks for a transfer instead of making it. */
const STAND_IN = `#!/bin/sh
case $1 in clone | fetch) ;; *) exec "$TOOLPLANE_GIT" "$@" ;; esac
key=$(printf '%s\\0' "$PWD" "$@" | sha256sum | cut -c 1-16)
case " $TOOLPLANE_LOCAL " in *" $key "*) exec "$TOOLPLANE_GIT" "$@" ;; esac
case " $TOOLPLANE_DONE " in *" $key "*)
  while [ $# -gt 1 ] && [ "$1" != --separate-git-dir ]; do shift; done
  [ $# -gt 1 ] || exit 0
  for path; do :; done
  mkdir -p "$path" && mv "$2.fetched/.git" "$2" && rmdir "$2.fetched" || exit
  echo "gitdir: $2" >"$path/.git"
  exit
esac
[ -e "$TOOLPLANE_ATTEMPT/request" ] || printf '%s\\0' "$PWD" "$@" >"$TOOLPLANE_ATTEMPT/request"
exit 1`;

/** Arguments: git and its arguments. After git's own output comes the first request, if any. */
const ATTEMPT_SCRIPT = `
TOOLPLANE_GIT=$(command -v "$1") || { echo "$1: not found" >&2; exit 127; }
TOOLPLANE_ATTEMPT=$(mktemp -d) || exit 128
trap 'rm -rf "$TOOLPLANE_ATTEMPT"' EXIT
programs=$TOOLPLANE_ATTEMPT/programs
mkdir "$programs" && ln -s "$("$1" --exec-path)"/* "$programs" && rm -f "$programs/git" || exit 128
printf %s "$TOOLPLANE_STAND_IN" >"$programs/git" && chmod +x "$programs/git" || exit 128
export TOOLPLANE_ATTEMPT TOOLPLANE_GIT GIT_EXEC_PATH="$programs"
"$@"
status=$?
if [ -e "$TOOLPLANE_ATTEMPT/request" ]; then printf '\\0transfer\\0'; cat "$TOOLPLANE_ATTEMPT/request"; fi
exit $status`;

function requestIn({ stdout }: CommandOutcome): string | undefined {
  const ending = stdout.tail || stdout.head;
  const start = ending.lastIndexOf(REQUEST_MARK);
  return start < 0 ? undefined : ending.slice(start + REQUEST_MARK.length);
}

/** A hook could have written the request, so it is checked like the agent's own words. */
function serve(
  call: CliCall,
  request: string,
  allowed: string[],
): Promise<CommandOutcome | undefined> {
  const [directory = '.', subcommand = '', ...args] = request.split('\0').slice(0, -1);
  if (!allowed.includes(subcommand))
    throw refusal(`This command has no call for git ${subcommand}.`);
  const separate = args.indexOf('--separate-git-dir');
  if (separate >= 0) {
    const [, gitFolder] = args.splice(separate, 2);
    args.splice(-1, 1, `${gitFolder}.fetched`);
  }
  return runTransfer(
    call,
    { globals: ['-C', directory], directory },
    parseTransfer(subcommand, args),
  );
}

const after = (earlier: string, { head, ...rest }: CapturedOutput): CapturedOutput => ({
  head: earlier + head,
  ...rest,
});

/**
 * `pull` and `submodule` both transfer and check files out, and checking out runs the repository's
 * filters and hooks. So they run without a credential. Each time one stops at a transfer, that
 * transfer alone is made with the credential, and the command is run again.
 */
export async function runComposite(call: CliCall, allowed: string[]): Promise<CommandOutcome> {
  const done: string[] = [];
  const local: string[] = [];
  let messages = '';
  while (done.length + local.length <= TRANSFER_COUNT_MAX) {
    const attempt = await call.runPlain({
      argv: ['/bin/sh', '-c', ATTEMPT_SCRIPT, 'sh', call.program, ...call.args],
      environment: {
        TOOLPLANE_STAND_IN: STAND_IN,
        TOOLPLANE_DONE: done.join(' '),
        TOOLPLANE_LOCAL: local.join(' '),
      },
    });
    const request = attempt.ending === 'exited' ? requestIn(attempt) : undefined;
    if (request === undefined) return { ...attempt, stderr: after(messages, attempt.stderr) };

    const transfer = await serve(call, request, allowed);
    if (transfer && !hasSucceeded(transfer)) return transfer;
    if (transfer?.stderr.omittedBytes === 0) messages += transfer.stderr.head;
    (transfer ? done : local).push(createHash('sha256').update(request).digest('hex').slice(0, 16));
  }
  const advice = 'Run it again to go on, or name fewer submodules.';
  throw new Fault(
    'tool_failed',
    `One call makes at most ${TRANSFER_COUNT_MAX} transfers. ${advice}`,
  );
}
