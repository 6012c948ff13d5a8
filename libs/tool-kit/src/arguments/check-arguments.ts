import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { RE2JS } from 're2js';
import {
  holdsLargeNumber,
  isJsonObject,
  type JsonObject,
  messageOf,
  ok,
  refuse,
  type Result,
  type ToolSpec,
} from '#contracts';
import { describeErrors } from './describe-errors.ts';
import { largeIntegersIn, withStandIns } from './large-integers.ts';
import { nullsIn, parseIfJson, repair, restoreRequired } from './repair.ts';

/** Text that holds JSON may itself hold text that holds a number. */
const REPAIR_ROUNDS_MAX = 3;

type Source = ToolSpec['source'];
type PatternEngine = NonNullable<NonNullable<Options['code']>['regExp']>;

const validators = new WeakMap<JsonObject, Result<ValidateFunction>>();

/** Patterns that others wrote run in linear time. An MCP server checks those that cannot. */
function patternEngine(source: Source): PatternEngine {
  const compile = (pattern: string): ReturnType<PatternEngine> => {
    const named = { toString: () => pattern };
    try {
      const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
      return { ...named, test: (text) => compiled.test(text) };
    } catch (error) {
      if (source === 'mcp') return { ...named, test: () => true };
      throw error;
    }
  };
  return Object.assign(compile, { code: 'unused' });
}

/** Compiles a tool's JSON Schema, in draft-07 or 2020-12, or says what is wrong with it. */
export function compileSchema(parameters: JsonObject, source: Source): Result<ValidateFunction> {
  let compiled = validators.get(parameters);
  if (!compiled) validators.set(parameters, (compiled = compileOnce(parameters, source)));
  return compiled;
}

function compileOnce(parameters: JsonObject, source: Source): Result<ValidateFunction> {
  const { $schema: dialect, $async: _never, ...schema } = parameters;
  const builtin = source === 'builtin';
  const options: Options = {
    strict: false,
    allErrors: true,
    verbose: true,
    ownProperties: true,
    validateFormats: false,
    // Loading a meta-schema costs more than a tool's own schema. Compiling still checks keywords.
    meta: false,
    validateSchema: false,
    useDefaults: source !== 'mcp',
    ...(!builtin && { code: { regExp: patternEngine(source) } }),
  };
  const older = typeof dialect === 'string' && /draft-0\d/.test(dialect);
  try {
    // An instance for each schema, so that no `$id` reaches from one tenant's tool to another's.
    return ok(new (older ? Ajv : Ajv2020)(options).compile(schema));
  } catch (error) {
    return refuse('bad_request', `The schema of the parameters is wrong: ${messageOf(error)}`);
  }
}

/**
 * Takes arguments as models send them, and gives them as the schema wants them. An MCP server may
 * take more than its schema says, so it is left to refuse, unless policy reads the arguments: a
 * rule on `force == true` would miss a "yes" that the server takes for true.
 */
export function checkArguments(
  tool: ToolSpec,
  received: unknown,
  isReadByPolicy = (): boolean => true,
): Result<JsonObject> {
  const given = typeof received === 'string' ? parseIfJson(received.trim() || '{}') : received;
  const args = given ?? {};
  if (!isJsonObject(args)) {
    return refuse('invalid_arguments', `The arguments of ${tool.name} must be a JSON object.`);
  }
  const isBridged = tool.source === 'mcp';
  const compiled = compileSchema(tool.parameters, tool.source);
  if (!compiled.ok) return isBridged ? ok(args) : refuse('tool_failed', compiled.error.message);
  const validate = compiled.value;
  const errorsOf = (): ErrorObject[] => {
    const errors = withStandIns(args, () => validate(args)) ? [] : (validate.errors ?? []);
    return isBridged ? errors.filter((error) => !isExcusedByServers(error)) : errors;
  };
  let errors = errorsOf();
  const nulls = nullsIn(errors);
  for (let round = 0; round < REPAIR_ROUNDS_MAX && repair(args, errors); round += 1) {
    errors = errorsOf();
  }
  if (errors.length > 0 && (!isBridged || isReadByPolicy())) {
    const problems = describeErrors(errors, tool.source === 'builtin');
    return refuse('invalid_arguments', `${tool.name}: ${problems}`);
  }
  restoreRequired(nulls, errors);
  if (tool.source !== 'builtin' || !holdsLargeNumber(args)) return ok(args);
  const field = largeIntegersIn(args)[0]?.path ?? 'an argument';
  const problem = `${field} is too large a number for this tool to keep every digit`;
  const advice = `Stay within ±${Number.MAX_SAFE_INTEGER}, or send it as text where text is allowed.`;
  return refuse('invalid_arguments', `${tool.name}: ${problem}. ${advice}`);
}

/** Generators list an argument that has a default as required, and leave null out of an `enum`. */
function isExcusedByServers({ keyword, params, parentSchema, data }: ErrorObject): boolean {
  if (keyword !== 'required') return data === null && parentSchema?.nullable === true;
  return parentSchema?.properties?.[params.missingProperty]?.default !== undefined;
}
