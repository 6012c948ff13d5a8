import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { headOf, isJsonObject, type JsonObject, type McpSkippedTool, messageOf } from '#contracts';
import type { ApiDocument } from './document.ts';
import { inlined, shortened } from './schema-inliner.ts';

const METHODS = ['get', 'head', 'post', 'put', 'patch', 'delete', 'options', 'trace'];
const TOOL_COUNT_MAX = 2_000;
const OPERATION_COUNT_MAX = 20_000;
const PARAMETER_COUNT_MAX = 200;
const DESCRIPTION_LENGTH_MAX = 1_000;
const NAME_LENGTH_MAX = 56;
const REASON_LENGTH_MAX = 200;
const PARAMETER_SCHEMA_LENGTH_MAX = 4_000;
/** A body's schema gets its share of the first, and at most the second. */
const BODY_SCHEMAS_LENGTH = { all: 4_000_000, one: 16_000 };

const STYLES = {
  path: ['simple'],
  header: ['simple'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'deepObject'],
  cookie: ['form'],
};
/** These decide who calls, where the request goes, or what it does. No argument may set them. */
const RESERVED_HEADER =
  /^(accept(-encoding)?|authorization|connection|content-(type|length|encoding)|cookie|expect|forwarded|host|te|trailer|transfer-encoding|upgrade|proxy-.*|x-forwarded-.*|x-(http-)?method(-override)?|x-(original|rewrite)-url)$/i;

export const isJsonType = (type: string): boolean =>
  /^application\/([\w.-]+\+)?json\s*(;|$)/i.test(type);
export const isFormType = (type: string): boolean =>
  /^application\/x-www-form-urlencoded/i.test(type);
export const isTextType = (type: string): boolean =>
  /^text\/|[/+](xml|yaml|x-yaml|x-ndjson)\s*(;|$)/i.test(type);

export interface Parameter {
  /** The tool's argument, whose name may have had to differ. */
  argument: string;
  name: string;
  in: keyof typeof STYLES;
  required: boolean;
  /** `json` for a parameter that has `content`. */
  style: string;
  explode: boolean;
}

export interface Route {
  name: string;
  method: string;
  path: string;
}

export interface Operation extends Route {
  parameters: Parameter[];
  /** The first type is the usual one. */
  body?: { types: string[]; required: boolean };
  /** As MCP lists it. */
  tool: { name: string; description: string; inputSchema: JsonObject };
}

export interface Operations {
  offered: Map<string, Operation>;
  skipped: McpSkippedTool[];
  /** Of every operation, offered or not. */
  routes: Route[];
}

interface Source extends Route {
  fields: JsonObject;
  sharedParameters: unknown;
}

/** Judges each operation alone. `ownHeaders` are set by the configuration, and so are no arguments. */
export async function operationsOf(
  document: ApiDocument,
  ownHeaders: string[],
): Promise<Operations> {
  const found: Operations = { offered: new Map(), skipped: [], routes: [] };
  const skip = (tool: string, error: unknown): void =>
    void found.skipped.push({
      tool: headOf(tool, REASON_LENGTH_MAX),
      reason: headOf(messageOf(error), REASON_LENGTH_MAX),
    });
  const sources = [...sourcesIn(document, skip)];
  if (sources.length > OPERATION_COUNT_MAX) {
    throw new Error(`its document has more than ${OPERATION_COUNT_MAX} operations`);
  }
  const bodyCount = sources.filter(({ fields }) => fields.requestBody).length;
  const bodyLengthMax = Math.min(BODY_SCHEMAS_LENGTH.all / bodyCount, BODY_SCHEMAS_LENGTH.one);
  for (const source of sources) {
    const { name, method, path } = source;
    found.routes.push({ name, method, path });
    try {
      if (found.offered.has(name))
        throw new Error(`${method} ${path} has the operationId of an earlier operation.`);
      if (found.offered.size >= TOOL_COUNT_MAX)
        throw new Error(`A server may have ${TOOL_COUNT_MAX} tools.`);
      await yieldToOthers();
      found.offered.set(name, operationOf(document, source, { ownHeaders, bodyLengthMax }));
    } catch (error) {
      skip(name, error);
    }
  }
  return found;
}

function* sourcesIn(
  document: ApiDocument,
  skip: (name: string, error: unknown) => void,
): Generator<Source> {
  for (const [path, given] of Object.entries(document.paths)) {
    if (path.startsWith('x-')) continue;
    try {
      if (!isJsonObject(given)) throw new Error('It is not an object.');
      const item = document.resolve(given);
      for (const method of METHODS.filter((each) => each in item)) {
        const fields = item[method];
        const derived = `${method}_${path}`.replace(/[^A-Za-z\d]+/g, '_').replace(/_$/, '');
        if (!isJsonObject(fields)) {
          skip(derived, 'It is not an object.');
          continue;
        }
        const name = shortened(fields.operationId, Infinity) ?? derived;
        yield {
          name,
          method: method.toUpperCase(),
          path,
          fields,
          sharedParameters: item.parameters,
        };
      }
    } catch (error) {
      skip(path, error);
    }
  }
}

function operationOf(
  document: ApiDocument,
  source: Source,
  { ownHeaders, bodyLengthMax }: { ownHeaders: string[]; bodyLengthMax: number },
): Operation {
  const { name, method, path, fields } = source;
  if (method === 'TRACE') throw new Error('TRACE would echo the credentials.');
  if (!path.startsWith('/') || /[?#\\\s]|\/(\.|%2e){1,2}(\/|$)/i.test(path)) {
    throw new Error(`Its path ${path} must start with "/", and have no "?", "#", space or "..".`);
  }
  const body = bodyOf(document, source, bodyLengthMax);
  const properties = new Map(Object.entries(body?.properties ?? {}));
  const parameters: Parameter[] = [];
  for (const declared of declaredParameters(document, source)) {
    const given = String(declared.name);
    const isOwn = RESERVED_HEADER.test(given) || ownHeaders.includes(given.toLowerCase());
    if (declared.in === 'header' && isOwn) continue;
    const parameter = parameterOf(declared, properties);
    const [media] = Object.values(document.resolve(declared.content));
    const schema = inlined(
      document,
      declared.schema ?? document.resolve(media).schema,
      PARAMETER_SCHEMA_LENGTH_MAX,
    );
    properties.set(parameter.argument, {
      ...schema,
      description: shortened(declared.description) ?? schema.description,
    });
    parameters.push(parameter);
  }
  const required = parameters.filter((each) => each.required).map(({ argument }) => argument);
  if (body?.required) required.push('body');
  const words = [fields.summary, fields.description].map((text) =>
    shortened(text, DESCRIPTION_LENGTH_MAX),
  );
  // With the route in it, a pin holds an operation that has moved.
  const description = [
    ...new Set(words),
    `${method} ${path}`,
    fields.deprecated === true && 'Deprecated.',
  ]
    .filter(Boolean)
    .join('\n');
  const inputSchema = {
    type: 'object',
    properties: Object.fromEntries(properties),
    required,
    additionalProperties: false,
  };
  // The round trip leaves out what is undefined.
  const tool = JSON.parse(JSON.stringify({ name, description, inputSchema })) as Operation['tool'];
  return {
    name,
    method,
    path,
    parameters,
    body: body && { types: body.types, required: body.required },
    tool,
  };
}

/** The operation's own replace its path's. A place in the path that nobody declared takes text. */
function declaredParameters(
  document: ApiDocument,
  { path, fields, sharedParameters }: Source,
): JsonObject[] {
  const places = [...path.matchAll(/\{([^{}]*)\}/g)].map(([, name]) => name);
  const implied = places.map((name) => ({ name, in: 'path', schema: { type: 'string' } }));
  const all: unknown[] = [implied, sharedParameters ?? [], fields.parameters ?? []].flat();
  if (all.length > PARAMETER_COUNT_MAX)
    throw new Error(`It has more than ${PARAMETER_COUNT_MAX} parameters.`);
  const byPlace = new Map<string, JsonObject>();
  for (const declared of all.map((each) => document.resolve(each))) {
    const { name } = declared;
    if (typeof name !== 'string' || name === '')
      throw new Error('One of its parameters has no name.');
    if (declared.in !== 'path' || places.includes(name))
      byPlace.set(`${String(declared.in)} ${name}`, declared);
  }
  return [...byPlace.values()];
}

function parameterOf(declared: JsonObject, taken: ReadonlyMap<string, unknown>): Parameter {
  const name = String(declared.name);
  const place = String(declared.in) as Parameter['in'];
  if (!Object.hasOwn(STYLES, place))
    throw new Error(`Its parameter ${name} is in "${place}", which is not supported.`);
  const style = typeof declared.style === 'string' ? declared.style : String(STYLES[place][0]);
  if (!STYLES[place].includes(style))
    throw new Error(`Its parameter ${name} has the style ${style}, which is not supported.`);
  if ((place === 'header' || place === 'cookie') && !/^[\w!#$%&'*+.^`|~-]+$/.test(name)) {
    throw new Error(`"${name}" cannot be the name of a ${place}.`);
  }
  // Models' providers take only such names.
  let argument = name.replace(/[^\w.-]/g, '_').slice(0, NAME_LENGTH_MAX);
  if (taken.has(argument)) argument = `${argument}_${place}`;
  if (taken.has(argument)) throw new Error(`Two of its parameters would be named ${argument}.`);
  return {
    argument,
    name,
    in: place,
    required: place === 'path' || declared.required === true,
    style: declared.content ? 'json' : style,
    explode: typeof declared.explode === 'boolean' ? declared.explode : style === 'form',
  };
}

function bodyOf(
  document: ApiDocument,
  { method, fields }: Source,
  lengthMax: number,
): (NonNullable<Operation['body']> & { properties: JsonObject }) | undefined {
  const declared = document.resolve(fields.requestBody);
  const content = new Map(
    Object.entries(document.resolve(declared.content)).map(([type, media]) => [
      type === '*/*' ? 'application/json' : type,
      media,
    ]),
  );
  if (content.size === 0) return undefined;
  const required = declared.required === true;
  if (method === 'GET' || method === 'HEAD') {
    if (required) throw new Error(`It needs a body, which ${method} cannot have.`);
    return undefined;
  }
  const named = [...content.keys()].filter((type) => /^[ -~]+$/.test(type) && !type.includes('*'));
  const usable = [isJsonType, isFormType, isTextType]
    .map((test) => named.filter(test))
    .find((list) => list.length > 0);
  if (!usable)
    throw new Error(
      `Its body is ${[...content.keys()].join(' or ')}. Only JSON, forms and text can be sent.`,
    );
  const preferred = ['application/json', 'application/merge-patch+json'].filter((type) =>
    usable.includes(type),
  );
  const types = [...new Set([...preferred, ...usable])];
  const [usual = ''] = types;
  const isText = !isJsonType(usual) && !isFormType(usual);
  const schema = isText
    ? { type: 'string' }
    : inlined(document, document.resolve(content.get(usual)).schema, lengthMax);
  const body: JsonObject = {
    ...schema,
    description: shortened(declared.description) ?? schema.description,
  };
  // A JSON Patch is a list, whatever the other kinds of patch are.
  if (types.includes('application/json-patch+json') && types.length > 1) delete body.type;
  const content_type = { type: 'string', enum: types, default: usual, description: 'Of the body.' };
  return { types, required, properties: { body, ...(types.length > 1 && { content_type }) } };
}
