import { Ajv2020, type ErrorObject } from 'ajv/dist/2020.js';
import { namesAt, normalise, suggest, valueAt, withValue, type Path, type Problem } from '#config';
import { isJsonObject, type JsonObject, type ToolSpec } from '#contracts';
import { looksLikeCredential } from '#scrubber';
import { pathOfScope } from '../configuration/scope.ts';

const CREDENTIAL_ADVICE =
  'looks like a credential, and settings are neither encrypted nor masked. Put it under the ' +
  "tenant's `secrets`, with a name such as tools.web.brave.api_key";

const ajv = new Ajv2020({
  strict: false,
  meta: false,
  validateSchema: false,
  allErrors: true,
  verbose: true,
  useDefaults: true,
  validateFormats: false,
});

/** Reads each tool's settings in a scope by that tool's own schema. */
export function readSettings(
  file: JsonObject,
  scope: string,
  tools: readonly ToolSpec[],
): { document: JsonObject; problems: Problem[] } {
  const top = pathOfScope(scope);
  const agents = namesAt(file, [...top, 'agents']).map((id) => [...top, 'agents', id]);
  const paths = [top, ...agents].flatMap((level) =>
    namesAt(file, [...level, 'settings']).map((tool) => [...level, 'settings', tool]),
  );
  let document = file;
  const problems: Problem[] = [];
  for (const path of paths) {
    const read = readOne(valueAt(file, path), path, tools);
    document = withValue(document, path, read.value);
    problems.push(...read.problems);
  }
  return { document, problems };
}

export function withDefaults(settings: JsonObject, schema: JsonObject): JsonObject {
  const filled = structuredClone(settings);
  ajv.validate(schema, filled);
  return filled;
}

function readOne(
  value: unknown,
  path: Path,
  tools: readonly ToolSpec[],
): { value: unknown; problems: Problem[] } {
  const pasted = [...credentialsIn(value, path)];
  if (pasted.length > 0) return { value, problems: pasted };

  const name = path.at(-1) ?? '';
  const tool = tools.find((each) => each.name === name);
  if (!tool) {
    const hint = suggest(
      name,
      tools.map((each) => each.name),
    );
    return { value, problems: [{ path, message: `is not a built-in tool. ${hint}` }] };
  }
  if (!tool.settings) {
    const message = 'has no effect, since this tool takes no settings';
    return { value, problems: [{ path, message, warning: true }] };
  }

  const read = normalise(value, { path, node: tool.settings });
  if (read.problems.length > 0) return { value, problems: read.problems };
  const check = ajv.compile(tool.settings);
  check(structuredClone(read.value));
  return {
    value: read.value,
    problems: (check.errors ?? []).map((error) => toProblem(error, path)),
  };
}

function* credentialsIn(value: unknown, path: Path): Generator<Problem> {
  if (isJsonObject(value) || Array.isArray(value)) {
    for (const [key, child] of Object.entries(value)) yield* credentialsIn(child, [...path, key]);
  } else if (typeof value === 'string' && looksLikeCredential(path.at(-1) ?? '', value)) {
    yield { path, message: CREDENTIAL_ADVICE };
  } else if (/(^|_)(api_?key|token|secret|password)$/i.test(path.at(-1) ?? '')) {
    yield { path, message: CREDENTIAL_ADVICE };
  }
}

function toProblem(error: ErrorObject, path: Path): Problem {
  const { instancePath, keyword, parentSchema, message = 'is not valid' } = error;
  // A person learns more from a field's description than from its regular expression.
  const form: string | undefined = keyword === 'pattern' ? parentSchema?.description : undefined;
  return {
    path: [...path, ...instancePath.split('/').slice(1)],
    message: form
      ? `has the wrong form. ${form}`
      : message.replace('>=', 'at least').replace('<=', 'at most'),
  };
}
