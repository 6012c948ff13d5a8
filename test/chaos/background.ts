import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { isOk, persist, type Reply } from './caller.ts';
import type { Cluster } from './cluster.ts';
import type { Scene } from './scenarios.ts';

export const LOSE_SANDBOXES = 'lose the sandboxes of';
/** A full disk ends a process. It is then not among those that a sandbox loses. */
export const MAYBE_CUT_SHORT = 'background, by a full disk';

const LIFE_MS = [500, 5_000] as const;
/** A length that tells this run's processes from all others. The call's number follows it. */
const SLEEP = `sleep 86400.${process.pid}0`;

export const tellsOfLoss = ({ for_llm = '' }: Reply, processId: string) =>
  /^\[.*processes were lost/.test(for_llm) && for_llm.includes(processId);

/** The calls whose background processes are alive, as the kernel has it. */
export async function sleepers() {
  const { stdout } = await promisify(execFile)('ps', ['-eo', 'args='], { maxBuffer: 2 ** 26 });
  const own = stdout.split('\n').filter((line) => line.startsWith(SLEEP));
  return own.map((line) => `mark-${line.slice(SLEEP.length)}`);
}

/** Each try is another user's, so that a workspace has one process. */
export function startProcess({ caller }: Scene) {
  const args = (mark: string) => ({ command: mark.replace('mark-', SLEEP), background: true });
  const start = async () => {
    const context = { user_id: `keeper-${caller.calls.length}` };
    const options = { tenant: 'keeper', context, marks: false };
    const call = caller.draft('background', 'exec', args, options);
    return { ...(await caller.send(call)), call, options };
  };
  return persist('a background process', start, isOk);
}

/** Starts a process, lets something happen, and then stops it if it is still there. */
export async function keepProcess(
  scene: Scene,
  meanwhile = (): Promise<unknown> => sleep(scene.random.between(...LIFE_MS)),
) {
  const begunAtMs = performance.now();
  const { call, options, structured } = await startProcess(scene);
  const { process_id } = structured;
  await meanwhile();
  let wasTold = false;
  const act = async (args: object) => {
    const reply = await scene.caller.call('process', 'process', () => args, options);
    wasTold ||= tellsOfLoss(reply, process_id);
    return reply;
  };
  const { processes } = (await persist('a list', () => act({ action: 'list' }), isOk)).structured;
  const isGone = (reply: Reply) => isOk(reply) || reply.error?.code === 'tool_failed';
  if (processes.length > 0)
    await persist('a stop', () => act({ action: 'stop', process_id }), isGone);
  if (scene.cluster.disks?.workspaces.wasFullSince(begunAtMs)) call.scenario = MAYBE_CUT_SHORT;
  return { id: call.id, wasTold };
}

/** A process that lives, as after a start in doubt, would go on adding its usage to the journal. */
export async function stopSleepers({ caller }: Scene, ids: string[]) {
  for (const { tenant, request } of caller.calls.filter(({ id }) => ids.includes(id))) {
    const options = { tenant, context: request.context, marks: false };
    const act = (args: object) => caller.call('process', 'process', () => args, options);
    const { structured } = await persist('a list', () => act({ action: 'list' }), isOk);
    for (const { process_id } of structured.processes) await act({ action: 'stop', process_id });
  }
}

export async function restartExec({ members }: Cluster, meanwhile: () => Promise<unknown>) {
  const replicas = members.filter(({ service }) => service === 'secure-cli-exec');
  await Promise.all(replicas.map((member) => member.end()));
  await meanwhile();
  await Promise.all(replicas.map((member) => member.start()));
}
