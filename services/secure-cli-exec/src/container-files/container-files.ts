import { posix } from 'node:path';
import { isContainer, sandboxFor } from '#config';
import type { ConfigCache } from '#config-cache';
import { type ContainerFileReply, type ContainerFileRequest, Fault } from '#contracts';
import type { ServiceSettings } from '#service';
import { workspaceOf } from '#tool-kit';
import type { LastingSandboxes } from '../lasting/lasting-sandboxes.ts';
import type { CommandRunner } from '../running/command-runner.ts';

const TIMEOUT_MS = 30_000;
/** Linux takes no variable of more than 128 KiB, so the data is spread over several. */
const VARIABLE_CHARACTERS_MAX = 96 * 1024;
const DATA_VARIABLES = ['DATA_0', 'DATA_1', 'DATA_2', 'DATA_3', 'DATA_4', 'DATA_5'];

/** Exit statuses of the scripts. */
const DRAFT_TAKEN = 70;
const APPEND_IN_DOUBT = 71;

const DECODE = `printf %s ${DATA_VARIABLES.map((name) => `"$${name}"`).join(' ')} | base64 -d`;
const KEEP_MODE = '{ [ ! -e "$1" ] || chmod "$(stat -c %a "$1")" "$2"; }';
/** Another writer may have taken the draft away, even between two of its pieces. */
const IS_WHOLE = `{ [ "$(stat -c %s "$2" 2>/dev/null)" = "$4" ] || exit ${DRAFT_TAKEN}; }`;
const DISCARD = 'rm -f "$2"; rmdir "${2%/*}" 2>/dev/null';
/** Takes back what fitted, unless a command has added to the file meanwhile. */
const TAKE_BACK = `added=$(($(stat -c %s "$1") - size))
  [ "$(tail -c $added "$1" | base64)" = "$(head -c $added "$2" | base64)" ] &&
  truncate -s $size "$1" || exit ${APPEND_IN_DOUBT}`;
const APPEND = `size=$(stat -c %s "$1") && : >>"$1" && { cat "$2" >>"$1" || { ${TAKE_BACK}; false; }; }`;
const withDraft = (script: string): string =>
  `(${IS_WHOLE} && ${script}); status=$?; ${DISCARD}; exit $status`;

/** The scripts are fixed. `$1` is the file, `$2` its draft, `$3` and `$4` a range of bytes, or `$4` a mode. */
const SCRIPTS = new Map([
  ['enter', 'ls -d "$1/." >/dev/null'],
  ['read', 'exec <"$1" && tail -c "+$3" | head -c "$4" | base64'],
  ['stage', `mkdir -p "\${2%/*}" && ${DECODE} >>"$2"`],
  ['publish', withDraft(`${KEEP_MODE} && mv -f "$2" "$1"`)],
  ['permit', 'chmod "$(printf %o "$4")" "$2"'],
  ['place', withDraft('mv -f "$2" "$1"')],
  ['remove', 'rm -f "$1"'],
  ['extend', withDraft(APPEND)],
  ['discard', `${DISCARD}; true`],
]);

function spread(data: string): Record<string, string> {
  if (data.length > DATA_VARIABLES.length * VARIABLE_CHARACTERS_MAX) {
    throw new Fault('too_large', 'The data must be sent in smaller pieces.');
  }
  const sliceAt = (index: number): string =>
    data.slice(index * VARIABLE_CHARACTERS_MAX, (index + 1) * VARIABLE_CHARACTERS_MAX);
  return Object.fromEntries(DATA_VARIABLES.map((name, index) => [name, sliceAt(index)]));
}

/** Reads and writes for the file tools, inside the caller's container. */
export class ContainerFiles {
  constructor(
    private readonly commands: CommandRunner,
    private readonly sandboxes: LastingSandboxes,
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
  ) {}

  async access(request: ContainerFileRequest): Promise<ContainerFileReply> {
    const { caller, action, path, draft, position, length } = request;
    const script = SCRIPTS.get(action);
    if (!script) throw new Fault('bad_request', `There is no file action ${action}.`);
    const { agent_id, user_id } = caller.context;
    const snapshot = await this.config.snapshot(caller.tenant, request.revision);
    if (!isContainer(sandboxFor(snapshot, agent_id).backend)) {
      throw new Fault('unavailable', "The agent's sandbox changed during the call. Try again.");
    }

    const workspace = workspaceOf(this.settings.workspaceRoot, snapshot, agent_id, user_id);
    const context = { caller, snapshot, workspace, signal: new AbortController().signal };
    const names = [`./${path}`, `./${posix.dirname(path)}/${draft}`];
    const argv = ['/bin/sh', '-c', script, 'sh', ...names, String(position + 1), String(length)];
    const outcome = await this.sandboxes.visit(context, () =>
      this.commands.withJob({ timeoutMs: TIMEOUT_MS, isCounted: true }, context, (job) =>
        job.run({ argv, environment: spread(request.data) }),
      ),
    );
    const complaint = outcome.stderr.head.trim();
    if (outcome.ending === 'exited' && outcome.exitCode === 0 && complaint === '') {
      return { data: outcome.stdout.head.replaceAll('\n', '') };
    }
    if (outcome.exitCode === DRAFT_TAKEN) {
      throw new Fault('conflict', 'Another change of the file overtook this one. Try again.');
    }
    const cause = complaint.split('\n')[0]?.split(': ').at(-1) || outcome.ending;
    if (outcome.exitCode === APPEND_IN_DOUBT) {
      const advice = `Check the end of ${path} before appending again.`;
      throw new Fault('outcome_unknown', `The append broke off: ${cause}. ${advice}`);
    }
    throw new Fault('tool_failed', `Cannot use ${path} in the container: ${cause}.`);
  }
}
