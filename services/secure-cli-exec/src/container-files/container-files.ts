import { posix } from 'node:path';
import { sandboxFor } from '#config';
import type { ConfigCache } from '#config-cache';
import { type Caller, type ContainerFileReply, type ContainerFileRequest, Fault } from '#contracts';
import type { ServiceSettings } from '#service';
import { workspaceOf } from '#tool-kit';
import type { CommandRunner } from '../running/command.runner.ts';

const TIMEOUT_MS = 30_000;
/** Linux takes no variable of more than 128 KiB, so the data is spread over several. */
const VARIABLE_CHARACTERS_MAX = 96 * 1024;
const DATA_VARIABLES = ['DATA_0', 'DATA_1', 'DATA_2', 'DATA_3', 'DATA_4', 'DATA_5'];

const DECODE = `printf %s ${DATA_VARIABLES.map((name) => `"$${name}"`).join(' ')} | base64 -d`;
const STAGE = `mkdir -p "\${2%/*}" && ${DECODE} >>"$2"`;
const KEEP_MODE = '{ [ ! -e "$1" ] || chmod "$(stat -c %a "$1")" "$2"; }';

/** The scripts are fixed. `$1` is the file, `$2` its draft, `$3` and `$4` a range of bytes. */
const SCRIPTS = new Map([
  ['enter', 'ls -d "$1/." >/dev/null'],
  ['read', 'exec <"$1" && tail -c "+$3" | head -c "$4" | base64'],
  ['append', `${DECODE} >>"$1"`],
  ['stage', STAGE],
  ['publish', `${STAGE} && ${KEEP_MODE} && mv -f "$2" "$1" || { rm -f "$2"; exit 1; }`],
  ['discard', 'rm -f "$2"'],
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
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
  ) {}

  async access(request: ContainerFileRequest): Promise<ContainerFileReply> {
    const { action, path, draft, position, length } = request;
    const script = SCRIPTS.get(action);
    if (!script) throw new Fault('bad_request', `There is no file action ${action}.`);
    const caller = request.caller as unknown as Caller;
    const { agent_id, user_id } = caller.context;
    const snapshot = await this.config.snapshot(caller.tenant, request.revision);
    if (sandboxFor(snapshot, agent_id).backend !== 'docker') {
      throw new Fault('unavailable', "The agent's sandbox changed during the call. Try again.");
    }

    const workspace = workspaceOf(this.settings.workspaceRoot, snapshot, agent_id, user_id);
    const context = { caller, snapshot, workspace, signal: new AbortController().signal };
    const names = [`./${path}`, `./${posix.dirname(path)}/${draft}`];
    const argv = ['/bin/sh', '-c', script, 'sh', ...names, String(position + 1), String(length)];
    const outcome = await this.commands.withJob({ timeoutMs: TIMEOUT_MS }, context, (job) =>
      job.run({ argv, environment: spread(request.data) }),
    );
    const complaint = outcome.stderr.head.trim();
    if (outcome.ending === 'exited' && outcome.exitCode === 0 && complaint === '') {
      return { data: outcome.stdout.head.replaceAll('\n', '') };
    }
    const cause = complaint.split('\n')[0]?.split(': ').at(-1) || outcome.ending;
    throw new Fault('tool_failed', `Cannot use ${path} in the container: ${cause}.`);
  }
}
