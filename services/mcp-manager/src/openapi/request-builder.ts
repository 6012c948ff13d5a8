import { Fault, isJsonObject, type JsonObject, stringifyJson } from '#contracts';
import {
  isFormType,
  isJsonType,
  type Operation,
  type Parameter,
  type Route,
} from './operations.ts';

const PLACE = /\{([^{}]*)\}/g;
const DELIMITERS: Record<string, string> = { spaceDelimited: '%20', pipeDelimited: '%7C' };

export interface Api {
  url: string;
  /** The configuration's and the user's, which no argument can replace. */
  headers: Record<string, string>;
  routes: Route[];
}

export interface ApiRequest {
  url: string;
  method: string;
  headers: Headers;
  body?: Buffer;
}

const refusal = (cause: string): Fault => new Fault('invalid_arguments', cause);

const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : stringifyJson(value);

function escaped(value: unknown): string {
  const text = textOf(value);
  if (/\p{Cs}/u.test(text)) throw refusal('a value holds half of a character');
  return encodeURIComponent(text);
}

/** The request for a call. Throws `invalid_arguments` for what could not be sent as it was meant. */
export function requestFor(api: Api, operation: Operation, args: JsonObject): ApiRequest {
  const known = Object.keys(operation.tool.inputSchema.properties as JsonObject);
  const strays = Object.keys(args).filter((name) => !known.includes(name));
  if (strays.length > 0) {
    throw refusal(
      `there is no argument ${strays.join(', ')}. It takes ${known.join(', ') || 'none'}`,
    );
  }
  const headers = new Headers({ accept: 'application/json, */*;q=0.8', ...api.headers });
  const places = new Map<string, string>();
  const query: string[] = [];
  for (const parameter of operation.parameters) {
    const { argument, name } = parameter;
    if (parameter.in === 'header' && headers.has(name)) continue;
    const given = Object.hasOwn(args, argument) ? args[argument] : undefined;
    if (given === undefined || given === null) {
      if (parameter.required) throw refusal(`${argument} is required`);
      continue;
    }
    const value = parameter.style === 'json' ? stringifyJson(given) : given;
    if (parameter.in === 'path') places.set(name, joined(value, parameter, escaped));
    else if (parameter.in === 'query') query.push(...pairsOf(value, parameter));
    else if (parameter.in === 'header') headers.set(name, headerValue(value, parameter));
    else addCookie(headers, `${name}=${joined(value, parameter, escaped)}`);
  }
  const base = new URL(api.url);
  const search = [base.search.slice(1), ...query].filter(Boolean).join('&');
  const path = base.pathname.replace(/\/+$/, '') + pathOf(operation, places, api.routes);
  const url = `${base.origin}${path}${search && `?${search}`}`;
  return { url, method: operation.method, headers, body: bodyOf(operation, args, headers) };
}

/** OpenAPI's `simple` style. */
function joined(
  value: unknown,
  { explode }: Pick<Parameter, 'explode'>,
  write: (item: unknown) => string,
  delimiter = ',',
): string {
  if (Array.isArray(value)) return value.map(write).join(delimiter);
  if (!isJsonObject(value)) return write(value);
  const pairs = Object.entries(value).map((pair) =>
    pair.map(write).join(explode ? '=' : delimiter),
  );
  return pairs.join(delimiter);
}

function pairsOf(
  value: unknown,
  { name, style, explode }: Pick<Parameter, 'name' | 'style' | 'explode'>,
): string[] {
  const pair = (key: string, item: unknown): string => `${escaped(key)}=${escaped(item)}`;
  if (isJsonObject(value) && style === 'deepObject') {
    return Object.entries(value).flatMap(([key, item]) =>
      pairsOf(item, { name: `${name}[${key}]`, style, explode: true }),
    );
  }
  if (explode && Array.isArray(value)) return value.map((item) => pair(name, item));
  if (explode && isJsonObject(value))
    return Object.entries(value).map(([key, item]) => pair(key, item));
  return [`${escaped(name)}=${joined(value, { explode }, escaped, DELIMITERS[style])}`];
}

function headerValue(value: unknown, parameter: Parameter): string {
  const text = joined(value, parameter, textOf);
  if (/^[ -~]*$/.test(text)) return text;
  throw refusal(`${parameter.argument} is sent as a header, which takes only printable ASCII`);
}

function addCookie(headers: Headers, cookie: string): void {
  const others = headers.get('cookie')?.split(/; */) ?? [];
  const start = cookie.slice(0, cookie.indexOf('=') + 1);
  if (!others.some((other) => other.startsWith(start)))
    headers.set('cookie', [...others, cookie].join('; '));
}

/**
 * Escaping is not enough: many servers, Kubernetes' among them, unescape a path before they route
 * it. So no value may lead to another operation, which the caller may have no grant for.
 */
function pathOf(operation: Operation, places: Map<string, string>, routes: Route[]): string {
  const path = operation.path.replace(PLACE, (_place, name: string) => places.get(name) ?? '');
  if (places.size === 0) return path;
  const unescaped = operation.path.replace(PLACE, (_place, name: string) =>
    decodeURIComponent(places.get(name) ?? ''),
  );
  const segments = unescaped.split(/[/\\]/);
  if (
    [...places.values()].includes('') ||
    segments.some((segment) => /^\.\.?(;|$)/.test(segment))
  ) {
    throw refusal(
      'a value in the path may not be empty, "." or "..", nor have those between slashes',
    );
  }
  const filled = segments.filter(Boolean);
  const own = segmentsOf(operation.path);
  const other = routes.find((route) => {
    if (route.method !== operation.method || route.path === operation.path) return false;
    const template = segmentsOf(route.path);
    if (
      template.length !== filled.length ||
      !template.every((part, at) => fits(part, filled[at] ?? ''))
    )
      return false;
    return filled.length !== own.length || fixedLength(route.path) > fixedLength(operation.path);
  });
  if (other) throw refusal(`with these values the path would be that of ${other.name}`);
  return path;
}

const segmentsOf = (path: string): string[] => path.split('/').filter(Boolean);

const fixedLength = (path: string): number => segmentsOf(path).join('/').replace(PLACE, '').length;

function fits(template: string, segment: string): boolean {
  const [start, end] = [template.indexOf('{'), template.lastIndexOf('}')];
  if (start === -1) return template === segment;
  return segment.startsWith(template.slice(0, start)) && segment.endsWith(template.slice(end + 1));
}

function bodyOf(
  { body: declared }: Operation,
  args: JsonObject,
  headers: Headers,
): Buffer | undefined {
  if (!declared) return undefined;
  const { types, required } = declared;
  const { body } = args;
  if (body === undefined) {
    if (required) throw refusal('body is required');
    return undefined;
  }
  const wanted = (types.length > 1 ? args.content_type : undefined) ?? types[0];
  const type = types.find((each) => each === wanted);
  if (!type) throw refusal(`content_type must be one of ${types.join(', ')}`);
  headers.set('content-type', type);
  if (isJsonType(type)) return Buffer.from(stringifyJson(body));
  if (!isFormType(type)) return Buffer.from(textOf(body));
  if (!isJsonObject(body)) throw refusal("body must be an object of the form's fields");
  const fields = Object.entries(body).filter(([, value]) => value !== null);
  return Buffer.from(
    fields
      .flatMap(([name, value]) => pairsOf(value, { name, style: 'deepObject', explode: true }))
      .join('&'),
  );
}
