import { type Caller, Fault, type JsonObject, type ToolSpec, unwrap } from '#contracts';
import { availability, decide, readsArguments } from '#policy-engine';
import { checkArguments, fromAliasArguments, workspaceOf } from '#tool-kit';
import type { Attempt, Examined } from './attempt.ts';
import { checkNesting } from './fingerprint.ts';
import { isScriptTool } from './scripts/script-name.ts';

/** Validates the arguments, and asks policy. Throws for arguments that will not do. */
export function judge(
  attempt: Attempt,
  caller: Caller,
  tool: ToolSpec,
  volumeRoot: string,
): Examined {
  const { access, callId, named, toolName, fingerprint, script } = attempt;
  if (script && isScriptTool(tool)) throw new Fault('denied', 'A script cannot call run_code.');
  const { snapshot } = access;
  const { agent_id, user_id } = caller.context;
  const received = fromAliasArguments(tool, toolName, attempt.args);
  const checked = checkArguments(tool, received, () => readsArguments(snapshot, agent_id, tool));
  // A hidden tool is denied whatever its arguments, so that its schema stays hidden too.
  if (!checked.ok && !availability(caller, tool, snapshot).removal) unwrap(checked);
  if (checked.ok && checked.value !== attempt.args) checkNesting(checked.value);

  const args: JsonObject = checked.ok ? checked.value : {};
  const workspace = workspaceOf(volumeRoot, snapshot, agent_id, user_id);
  const decision = decide({ args, workspace }, caller, tool, snapshot);
  // Spelled out, since a spread that adds fields would cost every call some microseconds.
  const judged = {
    access,
    callId,
    named,
    toolName,
    fingerprint,
    caller,
    args,
    tool,
    decision,
    script,
  };
  if (decision.verdict !== 'deny') return judged;
  const message = `Policy denies this call. ${decision.reason} Try another way, or ask an administrator.`;
  const sent = checked.ok ? args : attempt.args;
  return { ...judged, args: sent, failure: { code: 'denied', message } };
}
