import { quotasFor, settingsFor, type Snapshot, teamOf } from '#config';
import { type Caller, isFault, type JsonObject, messageOf, refuse } from '#contracts';
import { log } from '#telemetry';
import { locateWorkspace, Workspace } from '#workspace';
import type { ToolRunner } from '../pack.ts';
import type { ToolContext, ToolOutput, ToolReference } from '../tool.ts';

/** A call that has been judged and recorded. */
export interface Invocation {
  recordId: string;
  tool: ToolReference;
  args: JsonObject;
  caller: Caller;
  snapshot: Snapshot;
  deadlineMs: number;
  goneInstance?: string;
}

/** The line from a running tool back to the gateway. */
export type Reporter = Pick<
  ToolContext,
  'signal' | 'progress' | 'scrub' | 'meter' | 'audit' | 'ask'
>;

export const failedOutput = (error: NonNullable<ToolOutput['error']>): ToolOutput => ({
  forLlm: error.message,
  error,
});

export function workspaceOf(
  root: string,
  snapshot: Snapshot,
  agentId: string,
  userId: string,
): Workspace {
  const teamName = teamOf(snapshot, agentId)?.name;
  const owner = { tenant: snapshot.tenant, agentId, userId, teamName };
  return new Workspace(root, locateWorkspace(snapshot.naming_key, owner), quotasFor(snapshot));
}

/** Node makes a signal on first use, at more than the cost of reading a small file. */
const SIGNAL_ON_DEMAND = {
  enumerable: true,
  get(this: { reporter: Reporter }): AbortSignal {
    return this.reporter.signal;
  },
};

function withReporter(call: Omit<ToolContext, keyof Reporter>, reporter: Reporter): ToolContext {
  const { progress, scrub, meter, audit, ask } = reporter;
  const context = Object.assign(call, { progress, scrub, meter, audit, ask, reporter });
  return Object.defineProperty(context, 'signal', SIGNAL_ON_DEMAND) as typeof context & Reporter;
}

/** Runs a tool in this process. It never throws: a tool that crashes has failed. */
export async function runInvocation(
  runners: ToolRunner[],
  workspaceRoot: string,
  { recordId, tool, args, caller, snapshot, goneInstance }: Invocation,
  reporter: Reporter,
): Promise<ToolOutput> {
  const { agent_id, user_id } = caller.context;
  try {
    const settings = settingsFor(snapshot, agent_id, tool.name).value;
    const workspace = workspaceOf(workspaceRoot, snapshot, agent_id, user_id);
    const call = { recordId, caller, snapshot, settings, workspace, goneInstance };
    const context = withReporter(call, reporter);
    const runner = runners.find((candidate) => candidate.runs(tool));
    const result = runner
      ? await runner.run(tool, args, context)
      : refuse('unavailable', `The service that hosts ${tool.name} does not have it yet.`);
    return result.ok ? result.value : failedOutput(result.error);
  } catch (error) {
    if (isFault(error)) return failedOutput(error.failure);
    const { signal } = reporter;
    if (signal.aborted && isFault(signal.reason)) return failedOutput(signal.reason.failure);
    // The message may quote the caller's data, so it goes through the gateway's scrubber alone.
    const frames = (error as Error | undefined)?.stack?.match(/^\s+at .*/gm);
    log.error({ tool: tool.name, record_id: recordId, frames }, 'A tool crashed');
    return failedOutput({
      code: 'tool_failed',
      message: `${tool.name} crashed: ${messageOf(error)}`,
    });
  }
}
