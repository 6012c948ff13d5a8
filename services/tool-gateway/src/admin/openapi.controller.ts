import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { ERROR_CODES, type JsonObject, type Operation, VERSION } from '#contracts';
import { Door } from '../front-ends/door.ts';
import { httpPathOf } from '../front-ends/http-door.ts';
import { buildComponents, component, objectOf, shapeComponent } from './kit/components.ts';

const json = (schema: JsonObject): JsonObject => ({ content: { 'application/json': { schema } } });

const errorReply = component('ErrorReply', () =>
  objectOf({
    error: {
      type: 'object',
      required: ['code', 'message'],
      properties: {
        code: { type: 'string', enum: ERROR_CODES },
        message: { type: 'string' },
        retry_after_ms: { type: 'integer' },
      },
    },
  }),
);

interface Described {
  operationId?: string;
  parameters?: { name: string; in: string }[];
  responses?: JsonObject;
}

/** Every Nest route and every operation of the door. */
export function describeApi(app: NestFastifyApplication): JsonObject {
  const base = new DocumentBuilder()
    .setOpenAPIVersion('3.1.0')
    .setTitle('Toolplane')
    .setVersion(VERSION)
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'API key' })
    .addSecurityRequirements('bearer')
    .build();
  const document = SwaggerModule.createDocument(app, base, {
    operationIdFactory: (controller, method) =>
      `${controller.replace(/Controller$/, '')}_${method}`,
  });
  const doors = app
    .get(Door)
    .routes.map(
      ({ operation }) => [httpPathOf(operation), { post: describeDoor(operation) }] as const,
    );
  const paths = { ...Object.fromEntries(doors), ...document.paths };
  for (const [path, methods] of Object.entries(paths)) {
    for (const route of Object.values(methods)) complete(path, route);
  }
  const schemas = { ...document.components?.schemas, ...buildComponents() };
  return { ...document, paths, components: { ...document.components, schemas } };
}

function describeDoor({ subject, summary, request, reply }: Operation): JsonObject {
  const [, , group, name] = subject.split('.');
  return {
    operationId: `${group}_${name}`,
    tags: [group],
    summary,
    requestBody: { required: true, ...json(shapeComponent(request, 'request')) },
    responses: { 200: { description: 'Done.', ...json(shapeComponent(reply)) } },
  };
}

function complete(path: string, route: Described): void {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name = '']) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  route.parameters = [...inPath, ...(route.parameters ?? []).filter((each) => each.in !== 'path')];
  route.responses = {
    ...route.responses,
    default: { description: 'Refused.', ...json(errorReply) },
  };
}
