import { parseRule, type Expression } from './compile-rule.ts';

/** One place where a condition looks at `tool`, or at something inside `args`. */
export interface RuleUse {
  /** Such as `['args', 'job', 'name']`. */
  path: string[];
  /** Whether it only asks if that is there. */
  isPresence?: boolean;
  /** The literal that it is set against, and the operator or method that does so. */
  against?: { operator: string; value: string | number | boolean };
}

const VARIABLES = ['tool', 'args'];
const COMPARISON = /^(_(==|!=|<|<=|>|>=)_|startsWith|endsWith|contains|matches)$/;

/** For a condition that compiles. */
export const usesOfRule = (when: string): RuleUse[] => [...usesIn(parseRule(when), VARIABLES)];

function* usesIn(expression: Expression | undefined, variables: string[]): Generator<RuleUse> {
  const node = expression?.exprKind;
  const path = pathOf(expression, variables);
  if (path) return yield { path, isPresence: node?.case === 'selectExpr' && node.value.testOnly };
  switch (node?.case) {
    case 'selectExpr':
      return yield* usesIn(node.value.operand, variables);
    case 'callExpr': {
      const { target, args, function: operator } = node.value;
      const operands = target ? [target, ...args] : args;
      yield* comparisonsIn(operator, operands, variables);
      for (const operand of operands) yield* usesIn(operand, variables);
      return;
    }
    case 'listExpr':
      for (const element of node.value.elements) yield* usesIn(element, variables);
      return;
    case 'structExpr':
      for (const { value } of node.value.entries) yield* usesIn(value, variables);
      return;
    case 'comprehensionExpr': {
      const { iterRange, iterVar, loopStep } = node.value;
      const unshadowed = variables.filter((name) => name !== iterVar);
      yield* usesIn(iterRange, variables);
      return yield* usesIn(loopStep, unshadowed);
    }
    default:
  }
}

function* comparisonsIn(
  operator: string,
  [left, right]: Expression[],
  variables: string[],
): Generator<RuleUse> {
  const [leftPath, rightPath] = [pathOf(left, variables), pathOf(right, variables)];
  const key = literalOf(left);
  if (operator === '@in' && rightPath?.length === 1 && typeof key === 'string') {
    yield { path: [...rightPath, key], isPresence: true };
  } else if (operator === '@in' && leftPath && right?.exprKind.case === 'listExpr') {
    for (const value of right.exprKind.value.elements.map(literalOf)) {
      if (value !== undefined) yield { path: leftPath, against: { operator: '_==_', value } };
    }
  } else if (COMPARISON.test(operator)) {
    const isMirrored = !leftPath && operator.startsWith('_');
    const [path, value] = isMirrored ? [rightPath, key] : [leftPath, literalOf(right)];
    if (path && value !== undefined) yield { path, against: { operator, value } };
  }
}

function pathOf(expression: Expression | undefined, variables: string[]): string[] | undefined {
  const node = expression?.exprKind;
  const inside = (owner: Expression | undefined, key: unknown): string[] | undefined => {
    const path = typeof key === 'string' && pathOf(owner, variables);
    return path ? [...path, key] : undefined;
  };
  if (node?.case === 'identExpr') {
    return variables.includes(node.value.name) ? [node.value.name] : undefined;
  }
  if (node?.case === 'selectExpr') return inside(node.value.operand, node.value.field);
  if (node?.case !== 'callExpr' || node.value.function !== '_[_]') return undefined;
  return inside(node.value.args[0], literalOf(node.value.args[1]));
}

function literalOf(expression: Expression | undefined): string | number | boolean | undefined {
  if (expression?.exprKind.case !== 'constExpr') return undefined;
  const { case: kind, value } = expression.exprKind.value.constantKind;
  if (kind === 'nullValue' || typeof value === 'object') return undefined;
  return typeof value === 'bigint' ? Number(value) : value;
}
