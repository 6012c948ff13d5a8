import { parse as parseYaml } from 'yaml';
import { headOf, isJsonObject, type JsonObject, messageOf } from '#contracts';

/** YAML is slow to read, and every other server's calls wait meanwhile. */
const YAML_LENGTH_MAX = 2 * 1024 * 1024;
const ALIAS_COUNT_MAX = 10_000;
const REFERENCE_HOPS_MAX = 20;
const CAUSE_LENGTH_MAX = 200;

/** An OpenAPI 3 document. Nothing in it is believed to have the right type. */
export class ApiDocument {
  readonly paths: JsonObject;
  private readonly root: JsonObject;

  /** Throws with the cause, in words that follow "it is down:". */
  constructor(source: string | JsonObject) {
    const root = typeof source === 'string' ? parse(source) : source;
    if (isJsonObject(root) && 'swagger' in root) {
      throw new Error('its document is Swagger 2. Convert it to OpenAPI 3');
    }
    if (!isJsonObject(root) || !/^3(\.|$)/.test(String(root.openapi))) {
      throw new Error('its document is not OpenAPI 3, which has a field such as "openapi: 3.1.0"');
    }
    if (!isJsonObject(root.paths)) throw new Error('its OpenAPI document has no paths');
    this.root = root;
    this.paths = root.paths;
  }

  /** Follows references, within the document only: no other file or address is ever read. */
  resolve(value: unknown): JsonObject {
    let current = isJsonObject(value) ? value : {};
    for (let hops = 0; hops < REFERENCE_HOPS_MAX; hops += 1) {
      const { $ref, ...beside } = current;
      if (typeof $ref !== 'string') return current;
      current = { ...this.at($ref), ...beside };
    }
    throw new Error('Its references go round in a circle.');
  }

  private at(reference: string): JsonObject {
    if (!reference.startsWith('#/')) {
      throw new Error(
        `It refers to ${reference}, outside the document. Bundle the document first.`,
      );
    }
    let found: unknown = this.root;
    for (const step of decodeURIComponent(reference).split('/').slice(1)) {
      const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
      const holder = found as JsonObject | undefined;
      found = holder && Object.hasOwn(holder, key) ? holder[key] : undefined;
    }
    if (found === undefined) throw new Error(`It refers to ${reference}, which does not exist.`);
    return isJsonObject(found) ? found : {};
  }
}

function parse(given: string): unknown {
  const text = given.trim() && given.replace(/^\uFEFF/, '');
  if (text === '') throw new Error('its document is empty');
  if (/^\s*</.test(text))
    throw new Error('its document is a web page or XML, and not JSON or YAML');
  try {
    return JSON.parse(text);
  } catch {
    return readYaml(text);
  }
}

function readYaml(text: string): unknown {
  if (text.length > YAML_LENGTH_MAX) {
    throw new Error(
      `its document is not valid JSON, and YAML may have only ${YAML_LENGTH_MAX} characters`,
    );
  }
  try {
    return parseYaml(text, { merge: true, maxAliasCount: ALIAS_COUNT_MAX, logLevel: 'error' });
  } catch (error) {
    const [cause = ''] = messageOf(error).split(/:?\n/);
    throw new Error(`its document is neither JSON nor YAML: ${headOf(cause, CAUSE_LENGTH_MAX)}`);
  }
}
