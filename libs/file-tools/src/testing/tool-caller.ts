import type { Snapshot } from '#config';
import type { Caller, JsonObject } from '#contracts';
import { Scrubber } from '#scrubber';
import { joinParts, runInvocation, type ToolOutput, type ToolRunner, workspaceOf } from '#tool-kit';

/** Calls tools as their host does, and joins the parts of a page as the gateway does. */
export function toolCaller(
  runners: ToolRunner[],
  options: {
    volume: string;
    snapshot: Snapshot;
    agentId?: string;
    userId?: string;
    scrubber?: Scrubber;
  },
) {
  const { volume, snapshot, agentId = 'coder', userId = 'u1', scrubber = new Scrubber() } = options;
  const context = { agent_id: agentId, user_id: userId };
  const caller = { tenant: snapshot.tenant, context } as Caller;
  const { signal } = new AbortController();
  const reporter = { signal, progress() {}, scrub() {}, async audit() {} };

  async function call(
    name: string,
    args: JsonObject = {},
  ): Promise<ToolOutput & { structured?: any }> {
    const tool = { name, source: 'builtin' } as const;
    const invocation = { recordId: 'record', tool, args, caller, snapshot, deadlineMs: Infinity };
    return joinParts(await runInvocation(runners, volume, invocation, reporter), scrubber);
  }
  const text = async (name: string, args?: JsonObject) => (await call(name, args)).forLlm;
  return { call, text, workspace: workspaceOf(volume, snapshot, agentId, userId) };
}
