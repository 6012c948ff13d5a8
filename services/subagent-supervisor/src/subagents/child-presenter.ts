import { type ErrorCode, ok, type Result } from '#contracts';
import { cut, type ToolOutput } from '#tool-kit';
import { keptIdOf, originalOf } from '#workspace';
import { jsonOutput } from '../coordination/json-output.ts';
import { isOpen } from '../runs/run.decider.ts';
import { errorOf } from '../runs/run-report.ts';
import type { Run } from '../runs/run.types.ts';

export interface ChildView {
  id: string;
  label?: string;
  status: string;
  /** Set while no agent loop has taken it. */
  queued?: true;
  result?: string;
  error?: string;
  files?: string[];
  /** For read_file: the same files, whatever has been written to those names since. */
  files_as_sent?: string[];
}

export function viewOf(run: Run, charactersMax: number): ChildView {
  const { result = '', media = [] } = run.outcome ?? {};
  return {
    id: run.id,
    label: run.brief?.label,
    status: isOpen(run) ? 'running' : run.state,
    queued: run.state === 'queued' || undefined,
    result: cut(result, charactersMax) || undefined,
    error: cut(errorOf(run), charactersMax) || undefined,
    files: media.length > 0 ? media.map(({ path }) => originalOf(path)) : undefined,
    files_as_sent: media.some(({ path }) => keptIdOf(path))
      ? media.map(({ path }) => path)
      : undefined,
  };
}

/** The answer to a call that blocked on one run. */
export function outcomeOutput(run: Run): Result<ToolOutput> {
  const view = { ...viewOf(run, Infinity), agent: run.order.agent_id };
  if (run.state === 'completed') {
    return jsonOutput(view, { media: run.outcome?.media });
  }
  const message = `The ${run.order.kind} run ${run.id} ended as ${run.state}. ${view.error}`;
  return ok({ forLlm: message, structured: view, error: { code: codeOf(run), message } });
}

function codeOf({ state, cause }: Run): ErrorCode {
  if (state === 'cancelled') return 'cancelled';
  return cause === 'timeout' ? 'timeout' : 'tool_failed';
}

/** The answer to a call that leaves a run to go on by itself. */
export function acceptedOutput(run: Run, status: string, connected: boolean): Result<ToolOutput> {
  const { id, brief, order } = run;
  const start = connected ? '' : 'No agent loop is connected yet, so it waits for one. ';
  const note = `${start}Its result will reach this session as a message: do not poll for it.`;
  const view = { status, id, run_id: id, label: brief?.label, agent: order.agent_id, note };
  return jsonOutput(view, { async: true });
}
