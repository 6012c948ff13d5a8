import { posix } from 'node:path';
import { own, showPath, suggest, usesOfRule, type RuleUse } from '#config';
import { isJsonObject, type JsonObject, type ToolSpec } from '#contracts';
import { asRulesSee } from './file-uses.ts';

export interface RuleMistake {
  /** Follows the path of the rule's `when`. */
  message: string;
  /** Whether the condition may still do what was meant. */
  isDoubt?: boolean;
}

const TOOLS_NAMED_MAX = 4;
const EQUALITY = ['_==_', '_!=_'];
const WORDS: Record<string, string> = { string: 'text', number: 'a number', boolean: 'a boolean' };

/** What a condition that compiles gets wrong about the tools that its rule covers. */
export function ruleMistakes(when: string, covered: readonly ToolSpec[]): RuleMistake[] {
  const tools = covered.map(asRulesSee);
  if (tools.length === 0) return [];
  const uses = usesOfRule(when);
  const found = uses.flatMap(
    (use) => (use.path[0] === 'tool' ? wrongTool(use, tools) : wrongArgument(use, tools)) ?? [],
  );
  const mistakes = found.length > 0 ? found : unguarded(uses, tools);
  return [...new Map(mistakes.map((mistake) => [mistake.message, mistake])).values()];
}

function wrongTool({ against }: RuleUse, tools: readonly ToolSpec[]): RuleMistake | undefined {
  if (!against || !EQUALITY.includes(against.operator)) return undefined;
  const [given, names] = [String(against.value), tools.map(({ name }) => name)];
  const isUnlisted = given.startsWith('mcp_') && !tools.some(({ upstream }) => upstream);
  if (names.includes(given) || isUnlisted) return undefined;
  const meant = tools.find(({ aliases }) => aliases?.includes(given))?.name;
  const hint = meant ? `A rule sees the real name, "${meant}"` : suggest(given, names);
  return { message: `compares tool with "${given}", which it never is here. ${hint}` };
}

function wrongArgument(use: RuleUse, tools: readonly ToolSpec[]): RuleMistake | undefined {
  const [, ...keys] = use.path;
  let schemas = tools.map(({ parameters }) => parameters);
  for (const [depth, key] of keys.entries()) {
    if (schemas.some((schema) => isOpen(schema, depth))) return undefined;
    const fields = schemas.map(({ properties }) => (isJsonObject(properties) ? properties : {}));
    schemas = fields.map((each) => own(each, key)).filter(isJsonObject);
    if (schemas.length > 0) continue;
    const hint = suggest(key, [...new Set(fields.flatMap(Object.keys))]);
    const name = showPath(use.path.slice(0, depth + 2));
    return { message: `reads ${name}, which is no argument of ${namesOf(tools)}. ${hint}` };
  }
  return wrongLiteral(use, schemas) ?? unnormalPath(use, tools);
}

/** Outside schemas seldom close their top level, though their tools read only what they list. */
function isOpen({ type, properties, additionalProperties }: JsonObject, depth: number): boolean {
  if (type !== 'object') return typeof type !== 'string';
  return depth === 0
    ? !properties || Boolean(additionalProperties)
    : additionalProperties !== false;
}

function wrongLiteral({ path, against }: RuleUse, schemas: JsonObject[]): RuleMistake | undefined {
  if (!against || schemas.some(({ type }) => typeof type !== 'string')) return undefined;
  const { operator, value } = against;
  const compares = `compares ${showPath(path)} with ${JSON.stringify(value)}`;
  const types = schemas.map(({ type }) => (type === 'integer' ? 'number' : String(type)));
  if (!types.includes(typeof value)) {
    return { message: `${compares}, but it is ${WORDS[types[0] ?? ''] ?? `an ${types[0]}`}` };
  }
  const lists = schemas.map((schema) => schema.enum);
  if (!EQUALITY.includes(operator) || !lists.every(Array.isArray)) return undefined;
  const choices: unknown[] = lists.flat();
  if (choices.includes(value)) return undefined;
  const hint = suggest(String(value), choices.map(String));
  return { message: `${compares}, which it never is. ${hint}` };
}

function unnormalPath(use: RuleUse, tools: readonly ToolSpec[]): RuleMistake | undefined {
  const {
    path: [, name = '', ...inner],
    against,
  } = use;
  const { operator, value } = against ?? {};
  const isPath = inner.length === 0 && tools.some(({ paths }) => paths?.includes(name));
  if (!isPath || typeof value !== 'string' || value === '') return undefined;
  if (operator !== 'startsWith' && !EQUALITY.includes(operator ?? '')) return undefined;
  const whole = operator === 'startsWith' ? `${value}x` : value;
  if (whole === posix.normalize(whole) && !/^\/|\/$|\*/.test(whole)) return undefined;
  const sees = 'a rule sees a path as plain text, from the top of the workspace, as in "src/a.ts"';
  return { message: `compares args.${name} with "${value}", but ${sees}`, isDoubt: true };
}

/** A condition that reads a missing argument fails, and a rule that fails denies. */
function unguarded(uses: RuleUse[], tools: readonly ToolSpec[]): RuleMistake[] {
  const argumentsOf = (some: RuleUse[]): string[] => some.flatMap(({ path }) => path.slice(1, 2));
  const guarded = argumentsOf(uses.filter(({ isPresence }) => isPresence));
  // Any but the first may be reached only by the calls that have it.
  const [first] = uses;
  const name = first?.path[0] === 'args' ? first.path[1] : undefined;
  if (name === undefined || guarded.includes(name)) return [];
  if (uses.some(({ path }) => path[0] === 'tool')) return [];
  const lacking = tools.filter((tool) => !isAlwaysGiven(tool, name));
  if (lacking.length === 0) return [];
  const message =
    `reads args.${name}, so a call of ${namesOf(lacking)} without it is denied. ` +
    `Begin with has(args.${name}) &&, or narrow the rule's tools`;
  return [{ message, isDoubt: true }];
}

function isAlwaysGiven(
  { parameters: { required, properties }, source }: ToolSpec,
  name: string,
): boolean {
  const schema = isJsonObject(properties) ? own(properties, name) : undefined;
  const isFilledIn = source !== 'mcp' && isJsonObject(schema) && schema.default !== undefined;
  return isFilledIn || (Array.isArray(required) && required.includes(name));
}

function namesOf(tools: readonly ToolSpec[]): string {
  const names = tools.slice(0, TOOLS_NAMED_MAX).map(({ name }) => name);
  const more = tools.length - names.length;
  return more > 0 ? `${names.join(', ')} or ${more} more` : names.join(' or ');
}
