import { createRequire } from 'node:module';
import type * as Cel from '@bufbuild/cel';
import { callContextShape, isJsonObject, messageOf, ok, refuse, type Result } from '#contracts';

export interface RuleInput {
  tool: string;
  args: object;
  context: object;
}

/** Throws when the expression fails or gives anything but a boolean. */
export type RuleCondition = (input: RuleInput) => boolean;

export type BindingCondition = (claims: object) => boolean;

export type Expression = ReturnType<typeof Cel.parse>['expr'];

const RULE_LENGTH_MAX = 4_096;
const VARIABLES = ['tool', 'args', 'context'];
const TYPE_NAMES = ['bool', 'bytes', 'double', 'int', 'uint', 'list', 'map', 'string', 'null_type'];
const CONTEXT_FIELDS = callContextShape.fields.map(([name]) => name);

let loaded: { cel: typeof Cel; environment: Cel.CelEnv } | undefined;

// Loading takes a quarter of a second, and `decide` cannot wait for an import.
function loadCel(): NonNullable<typeof loaded> {
  if (loaded) return loaded;
  const require = createRequire(import.meta.url);
  const cel: typeof Cel = require('@bufbuild/cel');
  const { strings }: { strings: Cel.CelFunc[] } = require('@bufbuild/cel/ext');
  loaded = { cel, environment: cel.celEnv({ funcs: strings }) };
  return loaded;
}

export const parseRule = (when: string): Expression => loadCel().cel.parse(when).expr;

export const compileRule = (when: string): Result<RuleCondition> =>
  compileCondition(when, VARIABLES, ({ tool, args, context }: RuleInput) => ({
    tool,
    args: toCel(args),
    context: toCel(context),
  }));

/** Tokens differ in which claims they have, so a condition that fails is one that does not match. */
export function compileBinding(when: string): Result<BindingCondition> {
  const compiled = compileCondition(when, ['claims'], (claims: object) => ({
    claims: toCel(claims),
  }));
  if (!compiled.ok) return compiled;
  return ok((claims) => {
    try {
      return compiled.value(claims);
    } catch {
      return false;
    }
  });
}

function compileCondition<Input>(
  when: string,
  variables: string[],
  valuesOf: (input: Input) => Record<string, Cel.CelInput>,
): Result<(input: Input) => boolean> {
  if (when.length > RULE_LENGTH_MAX) {
    return refuse('bad_request', `it is longer than ${RULE_LENGTH_MAX} characters`);
  }
  const { cel, environment } = loadCel();
  try {
    const parsed = cel.parse(when);
    checkNames(parsed.expr, variables);
    const evaluate = cel.plan(environment, parsed);
    return ok((input) => {
      const value = evaluate(valuesOf(input));
      if (cel.isCelError(value)) throw new Error(value.message);
      if (typeof value !== 'boolean') throw new Error('the result is not true or false');
      return value;
    });
  } catch (error) {
    return refuse('bad_request', messageOf(error));
  }
}

/** CEL finds an unknown name only when it reaches it, which would deny calls long after saving. */
function checkNames(
  expression: Expression | undefined,
  variables: string[],
  locals = TYPE_NAMES,
): void {
  const node = expression?.exprKind;
  const check = (...children: (Expression | undefined)[]): void =>
    children.forEach((child) => checkNames(child, variables, locals));
  switch (node?.case) {
    case 'identExpr':
      if ([...variables, ...locals].includes(node.value.name)) return;
      throw new Error(`"${node.value.name}" is unknown; a rule sees ${variables.join(', ')}`);
    case 'selectExpr':
      checkContextField(node.value.operand, node.value.field);
      return check(node.value.operand);
    case 'callExpr':
      checkFunction(node.value.function);
      return check(node.value.target, ...node.value.args);
    case 'listExpr':
      return check(...node.value.elements);
    case 'structExpr':
      return check(...node.value.entries.map((entry) => entry.value));
    case 'comprehensionExpr': {
      const { iterRange, iterVar, accuVar, loopStep } = node.value;
      check(iterRange);
      return checkNames(loopStep, variables, [...locals, iterVar, accuVar]);
    }
    default:
  }
}

function checkContextField(operand: Expression | undefined, field: string): void {
  const owner = operand?.exprKind;
  if (owner?.case !== 'identExpr' || owner.value.name !== 'context') return;
  if (CONTEXT_FIELDS.includes(field)) return;
  throw new Error(`context has no "${field}"; it has ${CONTEXT_FIELDS.join(', ')}`);
}

function checkFunction(name: string): void {
  const isOperator = !/^[a-z]/i.test(name);
  if (isOperator || loadCel().environment.funcs.find(name)) return;
  throw new Error(`there is no function "${name}"`);
}

/** Maps, since a key named `constructor` hides a plain object's type; ints, so `n + 1` works. */
function toCel(value: unknown): Cel.CelInput {
  if (Array.isArray(value)) return value.map(toCel);
  if (isJsonObject(value)) {
    const present = Object.entries(value).filter(([, item]) => item !== undefined);
    return new Map(present.map(([key, item]) => [key, toCel(item)]));
  }
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value === 'bigint') return toCelInteger(value);
  return typeof value === 'string' || typeof value === 'boolean' ? value : null;
}

/** CEL has no integer past 64 bits, and so no literal that a rounded one could be mistaken for. */
function toCelInteger(value: bigint): Cel.CelInput {
  if (BigInt.asIntN(64, value) === value) return value;
  return BigInt.asUintN(64, value) === value ? loadCel().cel.celUint(value) : Number(value);
}
