import { ERROR_CODES, type Input, type JsonObject, VERSION } from '#contracts';
import { buildComponents, component, objectOf, shapeComponent } from './components.ts';
import { type Endpoint, inputsIn } from './endpoints.ts';
import { uploadShape } from './requests.ts';

const TEXT = { type: 'string' };
const BYTES_TYPE = 'application/octet-stream';
const BYTES = { type: 'string', format: 'binary' };
const TYPES: Record<Input['type'], JsonObject> = {
  string: TEXT,
  bool: { type: 'boolean' },
  uint: { type: 'integer' },
  object: { type: 'object', additionalProperties: true },
  list: { type: 'array', items: TEXT },
};

const json = (schema: JsonObject): JsonObject => ({ 'application/json': { schema } });

const errorReply = component('ErrorReply', () =>
  objectOf({
    error: {
      type: 'object',
      required: ['code', 'message'],
      properties: {
        code: { type: 'string', enum: ERROR_CODES },
        message: TEXT,
        retry_after_ms: { type: 'integer' },
        url: TEXT,
      },
    },
  }),
);

/** The OpenAPI document. What is undefined in it is left out of its JSON. */
export function describeApi(endpoints: Endpoint[]): JsonObject {
  const paths: Record<string, JsonObject> = {};
  for (const endpoint of endpoints) {
    (paths[endpoint.path] ??= {})[endpoint.method.toLowerCase()] = describe(endpoint);
  }
  const bearer = { type: 'http', scheme: 'bearer', bearerFormat: 'API key' };
  return {
    openapi: '3.1.0',
    info: { title: 'Toolplane', version: VERSION },
    security: [{ bearer: [] }],
    paths,
    components: { securitySchemes: { bearer }, schemas: buildComponents() },
  };
}

function describe(endpoint: Endpoint): JsonObject {
  const content = bodyContent(endpoint);
  return {
    operationId: endpoint.id,
    tags: endpoint.id.split('_', 1),
    summary: endpoint.summary,
    parameters: parametersOf(endpoint),
    requestBody: content && { required: true, content },
    responses: {
      200: { description: 'Done.', content: replyContent(endpoint) },
      default: { description: 'Refused.', content: json(errorReply) },
    },
  };
}

function parametersOf(endpoint: Endpoint): JsonObject[] {
  const inPath = [...endpoint.path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: TEXT,
  }));
  const inQuery = inputsIn(endpoint, 'query').map((input) => ({
    name: input.name,
    in: 'query',
    required: input.required ?? false,
    description: input.description,
    schema: schemaOf(input),
  }));
  const inHeaders = Object.entries(endpoint.headers ?? {}).map(([name, description]) => ({
    name,
    in: 'header',
    required: false,
    description,
    schema: TEXT,
  }));
  return [...inPath, ...inQuery, ...inHeaders];
}

const schemaOf = (input: Input): JsonObject => ({
  ...TYPES[input.type],
  ...(input.type === 'uint' && { minimum: input.min, maximum: input.max }),
  ...(input.time && { format: 'date-time' }),
  enum: input.choices,
  default: input.default,
});

function bodyContent(endpoint: Endpoint): JsonObject | undefined {
  const { id, method, operation, bodySchema, upload, raw } = endpoint;
  if (bodySchema) return json(bodySchema);
  if (operation.reach === 'public') return json(shapeComponent(operation.request, 'request'));
  if (upload) return json(shapeComponent(uploadShape(endpoint), 'request'));
  if (raw && method !== 'GET') return { [BYTES_TYPE]: { schema: BYTES } };
  const inputs = inputsIn(endpoint, 'body');
  if (inputs.length === 0) return undefined;
  const properties = inputs.map((input) => [
    input.name,
    { ...schemaOf(input), description: input.description },
  ]);
  const schema = {
    type: 'object',
    properties: Object.fromEntries(properties),
    required: inputs.filter(({ required }) => required).map(({ name }) => name),
  };
  const name = id.replace(/_(.)/, (_match, letter: string) => letter.toUpperCase());
  return json(component(`${name}Body`, () => schema));
}

function replyContent({ operation, streams, replySchema }: Endpoint): JsonObject {
  if (!streams) return json(replySchema ?? shapeComponent(operation.reply));
  return Object.fromEntries(
    streams.map((type) => [type, { schema: type === BYTES_TYPE ? BYTES : TEXT }]),
  );
}
