import { isJsonObject, ok, refuse, stringifyJson, type JsonObject, type Result } from '#contracts';
import { COMMAND_BYTES_MAX } from '../reader/limits.ts';
import { readCommandLine, type Variables } from '../reader/read-command-line.ts';
import { quoteForShell } from '../text/names.ts';
import { contextsOf, markerFor, referenceTo, type Context } from './placeholders.ts';

const TEMPLATE_LENGTH_MAX = 16_384;
const PLACEHOLDER = /(\\*)(\$?)\{\{ *\.([A-Za-z_][\w-]*) *\}\}/g;

/**
 * A template never has values pasted into it. Each placeholder becomes a reference to a shell
 * variable, so the script is the same for every call, and the shell never parses a value.
 */
export interface CommandTemplate {
  script: string;
  /** In the order of their variables. */
  parameters: string[];
}

export interface RenderedCommand {
  /** What to run: the assignments, then the script. */
  command: string;
  script: string;
  variables: Variables;
}

const variableFor = (index: number): string => `toolplane_argument_${index}`;

function problemWith(name: string, context: Context, schema: unknown): string | undefined {
  if (schema === undefined) return `{{.${name}}} is not among the properties of parameters.`;
  if (context === 'unusable') {
    return `{{.${name}}} stands where the shell cannot insert a value, such as a quoted here-document. Leave the delimiter unquoted.`;
  }
  const isNumber = isJsonObject(schema) && (schema.type === 'integer' || schema.type === 'number');
  if (context !== 'arithmetic' || isNumber) return undefined;
  return `{{.${name}}} is used in arithmetic, where text could run commands. Give it the type integer.`;
}

/** Keeps a backslash or a dollar sign before a placeholder from acting on its reference. */
function literalLead(backslashes: string, dollar: string, context: Context): string {
  if (context === 'single') return backslashes + dollar;
  const isEscaped = backslashes.length % 2 === 1;
  if (dollar === '') return isEscaped ? `${backslashes}\\` : backslashes;
  return isEscaped || context === 'ansi' ? backslashes + dollar : `${backslashes}\\$`;
}

/** Refuses a script that is broken, or in which another interpreter would parse a value. */
function problemWithScript({ script, parameters }: CommandTemplate): string | undefined {
  const probes = parameters.map((_, index) => [variableFor(index), markerFor(index)] as const);
  for (const { hazard, detail, source } of readCommandLine(script, new Map(probes))) {
    if (hazard === 'unparsed') return `It is not valid shell: ${detail}.`;
    if (hazard === 'too_complex') return 'It nests or expands too far to be judged.';
    if (hazard === 'hidden_expansion' && parameters.length > 0) {
      return 'It expands text a second time, as ${name@P} does, where a value would be code.';
    }
    const spliced = parameters.find(
      (_, index) => source?.includes(markerFor(index)) && source.trim() !== markerFor(index),
    );
    if (spliced) {
      return `{{.${spliced}}} is part of a script that another interpreter reads, where its value would be code. Pass it as an argument, as in: sh -c 'echo "$1"' sh {{.${spliced}}}`;
    }
  }
  return undefined;
}

/** Checks a custom tool's command against the JSON Schema of its arguments. */
export function compileTemplate(template: string, schema: JsonObject): Result<CommandTemplate> {
  if (template.trim() === '' || template.length > TEMPLATE_LENGTH_MAX) {
    return refuse('bad_request', `It must have 1 to ${TEMPLATE_LENGTH_MAX} characters.`);
  }
  const names: string[] = [];
  const marked = template.replace(
    PLACEHOLDER,
    (_, backslashes: string, dollar: string, name: string) =>
      backslashes + dollar + markerFor(names.push(name) - 1),
  );
  const [stray] = /\{\{[^\n]{0,30}/.exec(marked) ?? [];
  if (stray !== undefined) {
    const advice = `Only {{.name}} is understood. Write two literal braces as '{''{'.`;
    return refuse('bad_request', `"${stray}" is not a placeholder. ${advice}`);
  }

  const properties = new Map(
    Object.entries(isJsonObject(schema.properties) ? schema.properties : {}),
  );
  const contexts = contextsOf(marked);
  const contextAt = (index: number): Context => contexts.get(index) ?? 'bare';
  for (const [index, name] of names.entries()) {
    const problem = problemWith(name, contextAt(index), properties.get(name));
    if (problem !== undefined) return refuse('bad_request', problem);
  }

  const parameters = [...new Set(names)];
  let index = -1;
  const script = template.replace(
    PLACEHOLDER,
    (_, backslashes: string, dollar: string, name: string) => {
      index += 1;
      const reference = referenceTo(variableFor(parameters.indexOf(name)), contextAt(index));
      return literalLead(backslashes, dollar, contextAt(index)) + reference;
    },
  );
  const problem = problemWithScript({ script, parameters });
  return problem === undefined ? ok({ script, parameters }) : refuse('bad_request', problem);
}

function textOf(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  return typeof value === 'string' ? value : stringifyJson(value);
}

export function renderTemplate(
  { script, parameters }: CommandTemplate,
  args: JsonObject,
): Result<RenderedCommand> {
  const variables = new Map<string, string | undefined>();
  const assignments: string[] = [];
  for (const [index, name] of parameters.entries()) {
    const text = textOf(Object.hasOwn(args, name) ? args[name] : undefined);
    if (text?.includes('\0')) {
      return refuse(
        'invalid_arguments',
        `${name} holds a NUL character, which no command can take.`,
      );
    }
    const variable = variableFor(index);
    variables.set(variable, text);
    assignments.push(
      text === undefined ? `unset ${variable}` : `${variable}=${quoteForShell(text)}`,
    );
  }
  const command = [...assignments, script].join('\n');
  if (Buffer.byteLength(command) > COMMAND_BYTES_MAX) {
    const advice = 'Put long text in a file, and pass its path.';
    return refuse(
      'too_large',
      `With its arguments the command is over ${COMMAND_BYTES_MAX} bytes. ${advice}`,
    );
  }
  return ok({ command, script, variables });
}
