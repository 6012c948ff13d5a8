import type { LiveSandbox, SandboxProcess } from '#contracts';
import { timeOfRecord } from '#tool-kit';

import type { BackgroundProcess } from '../background/background-process.ts';
import type { LastingSandbox } from './lasting-sandbox.ts';

const isoOf = (timeMs: number): string => new Date(timeMs).toISOString();

function stateOf({ end, stopCause }: BackgroundProcess): string {
  if (!end) return 'running';
  if (stopCause) return 'stopped';
  return end.outcome?.exitCode === 0 ? 'exited' : 'failed';
}

function processViewOf(process: BackgroundProcess): SandboxProcess {
  const { id, recordId, pid, end, stopCause = '' } = process;
  return {
    id,
    record_id: recordId,
    started_at: isoOf(timeOfRecord(recordId)),
    command: '',
    state: stateOf(process),
    pid: end ? undefined : pid,
    exit_code: end?.outcome?.exitCode ?? undefined,
    stop_cause: stopCause,
  };
}

/** A sandbox as administrators see it. It holds no command and no output, since neither is scrubbed. */
export const viewOf = (sandbox: LastingSandbox, replica: string): LiveSandbox => ({
  id: sandbox.id,
  agent_id: sandbox.owner.agentId,
  user_id: sandbox.owner.userId,
  replica,
  started_at: isoOf(sandbox.startedAtMs),
  used_at: isoOf(sandbox.usedAtMs),
  running_calls: sandbox.visits.size,
  processes: [...sandbox.processes.values()].map(processViewOf),
});
