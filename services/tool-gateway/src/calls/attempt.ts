import { randomUUID } from 'node:crypto';
import { failureOf } from '#bus';
import type {
  BatchedCall,
  Caller,
  CallContext,
  CallOpened,
  Failure,
  JsonObject,
  ToolSpec,
} from '#contracts';
import { type CallStream, newRecordId, type OpeningPayload } from '#journal';
import type { Decision } from '#policy-engine';
import { currentTrace } from '#telemetry';
import { type Access, requireAgent } from './access.ts';
import { fingerprintOf } from './fingerprint.ts';
import { checkContext, checkId, requireId } from './identifiers.ts';
import { isScriptTool } from './scripts/script-name.ts';

/** A well-formed request for one call. No step changes it: each returns what it has learned. */
export interface Attempt {
  readonly access: Access;
  readonly callId: string;
  /** Whether the caller chose the id, and so may have sent the call before. */
  readonly named: boolean;
  readonly toolName: string;
  readonly fingerprint: string;
  readonly caller: Caller;
  readonly args: unknown;
  readonly tool?: ToolSpec;
  readonly decision?: Decision;
  /** The record of the script that makes the call. */
  readonly script?: string;
}

/** An attempt that policy allows or holds. */
export interface Admitted extends Attempt {
  readonly tool: ToolSpec;
  readonly args: JsonObject;
  readonly decision: Decision;
  readonly failure?: undefined;
}

/** An attempt that will not run, with as much as was learned before that was clear. */
export interface Refused extends Attempt {
  readonly failure: Failure;
}

export type Examined = Admitted | Refused;

export const refusedBy = (error: unknown, attempt: Attempt): Refused => ({
  ...attempt,
  failure: failureOf(error),
});

/** Throws when the request is malformed, or names an agent that its key does not cover. */
export function attemptOf(
  { tool, args, call_id }: BatchedCall,
  context: CallContext,
  access: Access,
): Attempt {
  requireId('tool', tool);
  checkId('call_id', call_id);
  checkContext(context);
  requireAgent(access.principal, context.agent_id);
  return {
    access,
    callId: call_id || randomUUID(),
    named: call_id !== '',
    toolName: tool,
    fingerprint: fingerprintOf(access.secrets.cipher, tool, args, context),
    caller: { tenant: access.tenant, context, can_answer: access.client?.canAnswer },
    args,
  };
}

/** A new stream for the attempt, and its first event's contents, with the arguments scrubbed. */
export function openingOf(
  attempt: Attempt,
  keepsExcerpts = false,
): {
  stream: CallStream;
  data: CallOpened;
  payload: OpeningPayload;
} {
  const { access, caller, decision } = attempt;
  const { cipher, scrubber } = access.secrets;
  const args = scrubber.json(attempt.args);
  const steps = decision?.steps ?? [];
  return {
    stream: {
      recordId: newRecordId(),
      tenant: access.tenant,
      person: cipher.person(caller.context.user_id),
      traceparent: currentTrace().traceparent ?? access.traceparent,
      keepsExcerpts,
    },
    data: {
      call_id: attempt.callId,
      tool: attempt.tool?.name ?? scrubber.text(attempt.toolName).text,
      agent_id: caller.context.agent_id,
      run_id: caller.context.run_id,
      key_id: access.principal.id,
      revision: access.snapshot.revision,
      verdict: decision?.verdict ?? '',
      argument_redactions: args.redactions,
      is_script: isScriptTool(attempt.tool) || undefined,
      script_record_id: attempt.script,
    },
    // A step that refuses or holds may quote the arguments.
    payload: {
      caller,
      by: access.principal.subject && access.principal.name,
      args: args.value,
      steps: decision?.verdict === 'allow' ? steps : scrubber.json(steps).value,
    },
  };
}
