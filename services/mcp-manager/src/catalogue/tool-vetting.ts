import { createHash } from 'node:crypto';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import {
  canonicalJson,
  headOf,
  isJsonObject,
  type JsonObject,
  type McpDefinition,
  type McpSkippedTool,
  messageOf,
} from '#contracts';
import { REDACTED, type Scrubber } from '#scrubber';
import { compileSchema } from '#tool-kit';
import { requireSoundHeaderMarks } from './header-marks.ts';
import { isStandard, tighten, TYPES, withoutReferences } from './loose-schema.ts';

const DEFINITION_BYTES_MAX = 128 * 1024;
const SERVER_BYTES_MAX = 8 * 1024 * 1024;
const SECRET_LENGTH_MIN = 8;
const SHOWN_LENGTH_MAX = 200;

const jsonObject = z.custom<JsonObject>(isJsonObject, 'must be an object');
const entrySchema = z.object({
  name: z.string().regex(/^[^\p{Cc}\p{Cs}]{1,255}$/u, 'must be 1 to 255 ordinary characters'),
  title: z.string().optional().catch(undefined),
  description: z.string().optional().catch(undefined),
  // PHP writes an empty object as an empty list.
  inputSchema: z
    .union([jsonObject, z.tuple([]).transform(() => ({}))], 'must be an object')
    .nullish(),
  outputSchema: jsonObject.optional().catch(undefined),
  annotations: z.object({ readOnlyHint: z.boolean() }).optional().catch(undefined),
});

type Mending = (schema: JsonObject) => JsonObject;

/** From the least change to the most. The root must stay an object, and so cannot be nullable. */
const MENDINGS: Mending[] = [
  (schema) => schema,
  (schema) => tighten({ ...schema, nullable: false }),
  (schema) => tighten(withoutReferences({ ...schema, nullable: false })),
];

/** Every health check lists the tools again, and compiling their schemas is the slow part. */
const mendings = new LRUCache<string, Mending>({ max: 50_000 });

export interface Secrets {
  scrubber: Scrubber;
  values: string[];
}

export interface VettedTools {
  definitions: Map<string, McpDefinition>;
  skipped: McpSkippedTool[];
}

/** Judges each entry of a server's list alone, so that a bad one costs only itself. */
export async function vetTools(entries: unknown[], secrets: Secrets): Promise<VettedTools> {
  const vetted: VettedTools = { definitions: new Map(), skipped: [] };
  const shown = (text: string): string =>
    headOf(secrets.scrubber.text(text).text, SHOWN_LENGTH_MAX);
  let bytesLeft = SERVER_BYTES_MAX;
  for (const entry of entries) {
    try {
      const { name, definition } = read(entry, secrets);
      if (vetted.definitions.has(name)) throw new Error('The server lists this name twice.');
      const bytes = Buffer.byteLength(JSON.stringify(definition));
      if (bytes > Math.min(DEFINITION_BYTES_MAX, bytesLeft)) {
        const limits = `${DEFINITION_BYTES_MAX} bytes a tool and ${SERVER_BYTES_MAX} a server`;
        throw new Error(`Its definition is too large: the limits are ${limits}.`);
      }
      bytesLeft -= bytes;
      vetted.definitions.set(name, await withSoundSchema(definition));
    } catch (error) {
      const name = isJsonObject(entry) && typeof entry.name === 'string' ? entry.name : '';
      vetted.skipped.push({ tool: shown(name), reason: shown(messageOf(error)) });
    }
  }
  return vetted;
}

function read(entry: unknown, secrets: Secrets): { name: string; definition: McpDefinition } {
  const { data, error } = entrySchema.safeParse(entry);
  if (!data) {
    throw new Error(error.issues.map((it) => `${it.path.join('.')}: ${it.message}`).join('; '));
  }
  const given: JsonObject = { type: 'object', ...data.inputSchema };
  const types = [given.type]
    .flat()
    .map((type) => (typeof type === 'string' ? type.toLowerCase() : ''));
  if (!types.includes('object') && types.some((type) => TYPES.includes(type))) {
    throw new Error('Its inputSchema must have the type "object".');
  }
  requireSoundHeaderMarks(given);
  const parameters = withoutSecrets({ ...given, type: 'object' }, secrets);
  const fields = {
    description: secrets.scrubber.text(data.description || data.title || '').text,
    parameters,
    ...(data.outputSchema && { output_schema: withoutSecrets(data.outputSchema, secrets) }),
  };
  const digest = createHash('sha256').update(canonicalJson(fields)).digest('hex').slice(0, 32);
  const hint = data.annotations?.readOnlyHint && { read_only: true };
  return { name: data.name, definition: { ...fields, digest: `sha256:${digest}`, ...hint } };
}

/** A sound schema stays as the server wrote it. The digest is always of what the server wrote. */
async function withSoundSchema(definition: McpDefinition): Promise<McpDefinition> {
  const { parameters, digest } = definition;
  let mend = mendings.get(digest);
  if (!mend) {
    await yieldToOthers();
    const usable = (candidate: Mending): boolean =>
      compileSchema({ ...candidate(parameters) }, 'mcp').ok;
    mend =
      MENDINGS.find((candidate) => isStandard(candidate(parameters)) && usable(candidate)) ??
      MENDINGS.find(usable);
    mendings.set(digest, mend);
  }
  return { ...definition, parameters: mend?.(parameters) ?? parameters };
}

/** Known values only: a guess at what looks secret could spoil an `enum` or a `pattern`. */
function withoutSecrets(schema: JsonObject, { values }: Secrets): JsonObject {
  const known = values.filter((value) => value.length >= SECRET_LENGTH_MIN);
  const hide = (_key: string, value: unknown): unknown =>
    typeof value === 'string'
      ? known.reduce((text, secret) => text.replaceAll(secret, REDACTED), value)
      : value;
  return JSON.parse(JSON.stringify(schema, hide)) as JsonObject;
}
