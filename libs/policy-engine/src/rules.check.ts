import { compileRule, type Rule, type RuleCondition, type RuleInput, type Snapshot } from '#config';
import {
  type Caller,
  type DecisionStep,
  type JsonObject,
  messageOf,
  type ToolSpec,
  unwrap,
} from '#contracts';
import { type Call, type Check, step } from './decision.ts';
import { matchesAny } from './entries.ts';
import { type Use, usesOf } from './file-uses.ts';
import { levelsOf } from './levels.ts';

const conditions = new WeakMap<Rule, RuleCondition>();

export const rulesCheck: Check = ({ args, workspace }, caller, tool, snapshot) =>
  hasRules(snapshot, caller) ? judgeUses(usesOf(tool, args), workspace, caller, snapshot) : [];

export const hasRules = (snapshot: Snapshot, { context }: Caller): boolean =>
  levelsOf(snapshot, context.agent_id).some(({ policy }) => policy.rules.length > 0);

/** The CEL rules of every level. A run answers to them in the contexts that started it too. */
export function judgeUses(
  uses: Use[],
  workspace: Call['workspace'],
  { context, origins = [] }: Caller,
  snapshot: Snapshot,
): DecisionStep[] {
  const steps: DecisionStep[] = [];
  for (const { policy, source } of levelsOf(snapshot, context.agent_id)) {
    for (const rule of policy.rules) {
      const inputs = uses
        .filter(({ tool }) => matchesAny(rule.tools, tool))
        .flatMap(({ tool, args: given }) => {
          const args = withNormalPaths({ args: given, workspace }, tool);
          return [context, ...origins].map((one) => ({ tool: tool.name, args, context: one }));
        });
      const acted = inputs.length > 0 && apply(rule, inputs, [...source, 'rules', rule.name]);
      if (acted) steps.push(acted);
    }
  }
  return steps;
}

/** Whether any rule or hook for this agent and tool looks at the call's arguments. */
export const readsArguments = (snapshot: Snapshot, agentId: string, tool: ToolSpec): boolean =>
  snapshot.config.hooks.some((hook) => hook.enabled && matchesAny(hook.tools, tool)) ||
  levelsOf(snapshot, agentId).some(({ policy }) =>
    policy.rules.some((rule) => matchesAny(rule.tools, tool) && /\bargs\b/.test(rule.when)),
  );

function apply(rule: Rule, inputs: RuleInput[], source: string[]): DecisionStep | undefined {
  try {
    const condition = conditions.get(rule) ?? unwrap(compileRule(rule.when));
    conditions.set(rule, condition);
    if (!inputs.some((input) => condition(input))) return undefined;
    const detail = `The rule ${rule.name} applies${rule.reason ? `: ${rule.reason}` : '.'}`;
    return step('rule', rule.verdict, detail, source);
  } catch (error) {
    const detail = `The rule ${rule.name} could not be evaluated (${messageOf(error)}).`;
    return step('rule', 'deny', detail, source);
  }
}

function withNormalPaths({ args, workspace }: Call, { paths = [] }: ToolSpec): JsonObject {
  const normal = (value: unknown): unknown => {
    if (typeof value === 'string') return workspace.normalise(value);
    if (Array.isArray(value)) return value.map(normal);
    const path = (value as JsonObject | null)?.path;
    return path === undefined ? value : { ...(value as JsonObject), path: normal(path) };
  };
  const present = paths.filter((name) => args[name] !== undefined);
  return { ...args, ...Object.fromEntries(present.map((name) => [name, normal(args[name])])) };
}
