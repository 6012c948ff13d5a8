import type { Snapshot } from '#config';
import type { Caller, DecisionStep, JsonObject, ToolSpec } from '#contracts';
import type { Workspace } from '#workspace';

export type Verdict = 'allow' | 'ask' | 'deny';

export interface Decision {
  verdict: Verdict;
  reason: string;
  steps: DecisionStep[];
}

export interface Call {
  /** Valid for the tool's schema. */
  args: JsonObject;
  /** The caller's, so that a path is judged as the tools will read it. */
  workspace: Pick<Workspace, 'normalise'>;
}

/** Says why a caller cannot have a tool, whatever the lists say. */
export type Gate = (caller: Caller, tool: ToolSpec, snapshot: Snapshot) => DecisionStep | undefined;

/** Judges a call's arguments, in steps whose effect is a verdict. The strictest of all wins. */
export type Check = (
  call: Call,
  caller: Caller,
  tool: ToolSpec,
  snapshot: Snapshot,
) => DecisionStep[];

/** `source` is the path to the configuration that acted, from the top of the file. */
export const step = (
  name: string,
  effect: Verdict | 'kept' | 'removed' | 'restored',
  detail: string,
  source: string[] = [],
): DecisionStep => ({ step: name, effect, detail, source });
