import { compileRule, type Problem, type Rule } from '#config';
import { matchesAny, namesBridgedTools, ruleMistakes } from '#policy-engine';
import { policiesOf, toolsOf, type Proposal } from './check.ts';

const IDLE_ALLOW =
  'is allow, which lifts no other rule or list, since the strictest wins. ' +
  "Put the exception into the other rule's condition";

export function* checkRules(proposal: Proposal): Generator<Problem> {
  for (const [path, { rules, wait }] of policiesOf(proposal.snapshot)) {
    for (const rule of rules) {
      const at = (key: string): string[] => [...path, 'rules', rule.name, key];
      for (const found of conditionProblems(rule, proposal)) yield { path: at('when'), ...found };
      if (rule.verdict === 'allow')
        yield { path: at('verdict'), message: IDLE_ALLOW, warning: true };
    }
    if ((wait?.min_ms ?? 0) > (wait?.max_ms ?? Infinity)) {
      yield { path: [...path, 'wait', 'min_ms'], message: 'is above max_ms' };
    }
  }
}

function conditionProblems(rule: Rule, proposal: Proposal): Omit<Problem, 'path'>[] {
  const compiled = compileRule(rule.when);
  if (!compiled.ok) return [{ message: `is not a valid CEL condition: ${compiled.error.message}` }];
  // The gateway judges these, since it knows the servers' tools.
  if (rule.tools.some(namesBridgedTools)) return [];
  const tools = toolsOf(proposal).filter((tool) => matchesAny(rule.tools, tool));
  // A pattern or an unknown name may cover tools that are not known here, with other arguments.
  const isComplete = rule.tools.every(
    (entry) =>
      !/\*|^capability:|^group:custom/.test(entry) &&
      tools.some((tool) => matchesAny([entry], tool)),
  );
  return ruleMistakes(rule.when, tools).map(({ message, isDoubt }) => ({
    message,
    warning: isDoubt || !isComplete,
  }));
}
