import { parseJson, stringifyKept } from '#contracts';
import { Tallies } from '#journal';
import { knowledgeSchema } from '#knowledge-tools';
import type { ServiceDefinition } from '#service';
import { TenantEraser } from './admin/erasure/tenant-eraser.ts';
import { BudgetStates } from './admin/usage/budget-states.ts';
import { StorageMeter } from './admin/usage/storage-meter.ts';
import { ENDPOINTS, openApiJson } from './api.ts';
import { callWorkers } from './calls/calls.module.ts';
import { serveConsole } from './front-ends/http/console.ts';
import { FaultFilter } from './front-ends/http/fault.filter.ts';
import { Router } from './front-ends/http/router.ts';
import { KeyLogins } from './front-ends/key-logins.ts';
import { ServerRoutesController } from './front-ends/mcp-servers/server-routes.controller.ts';
import { McpEndpoint } from './front-ends/mcp/mcp-endpoint.ts';
import { SignInRoutes } from './front-ends/sign-in/sign-in-routes.ts';
import { GatewayModule } from './gateway.module.ts';
import { gatewaySchema } from './gateway.schema.ts';
import { hostedWorkers } from './hosted/hosted.module.ts';

export { KeyLogins };

// `curl -d` calls its body a form, whatever it holds.
const JSON_TYPES = [
  'application/json',
  'application/merge-patch+json',
  'application/x-www-form-urlencoded',
];

export const gatewayService: ServiceDefinition = {
  name: 'tool-gateway',
  module: GatewayModule,
  schemas: [gatewaySchema, knowledgeSchema],
  workers: [
    ...callWorkers,
    ...hostedWorkers,
    Tallies,
    StorageMeter,
    BudgetStates,
    McpEndpoint,
    KeyLogins,
  ],
  removalHook: TenantEraser,
  configureHttp(app, httpUrl) {
    const fastify = app.getHttpAdapter().getInstance();
    app.useGlobalFilters(new FaultFilter());
    app.useBodyParser(JSON_TYPES, {}, (_request, body, done) =>
      done(null, body.length === 0 ? undefined : parseJson(body)),
    );
    fastify.setReplySerializer((reply) => stringifyKept(reply));
    fastify.get('/openapi.json', (_request, reply) =>
      reply.type('application/json').send(openApiJson()),
    );
    app.get(Router).mount(fastify, ENDPOINTS);
    serveConsole(fastify);
    app.get(SignInRoutes).mount(fastify);
    app.get(McpEndpoint).mount(fastify);
    app.get(ServerRoutesController).mount(fastify, httpUrl);
  },
};
