import { stringifyJson } from '#contracts';
import { Tallies } from '#journal';
import { knowledgeSchema } from '#knowledge-tools';
import type { ServiceDefinition } from '#service';
import { configureAdminHttp } from './admin/admin-http.module.ts';
import { callWorkers } from './calls/calls.module.ts';
import { serveConsole } from './front-ends/serve-console.ts';
import { Door } from './front-ends/door.ts';
import { FaultFilter } from './front-ends/fault.filter.ts';
import { serveDoor } from './front-ends/http-door.ts';
import { TenantEraser } from './admin/erasure/tenant-eraser.ts';
import { allowUnreadBodies } from './hosted/files/unread-body.dto.ts';
import { GatewayModule } from './gateway.module.ts';
import { gatewaySchema } from './gateway.schema.ts';
import { McpEndpoint } from './front-ends/mcp/mcp-endpoint.ts';
import { hostedWorkers } from './hosted/hosted.module.ts';

export const gatewayService: ServiceDefinition = {
  name: 'tool-gateway',
  module: GatewayModule,
  schemas: [gatewaySchema, knowledgeSchema],
  // The door opens last.
  workers: [...callWorkers, ...hostedWorkers, Tallies, McpEndpoint, Door],
  removalHook: TenantEraser,
  configureHttp(app) {
    app.useGlobalFilters(new FaultFilter());
    app
      .getHttpAdapter()
      .getInstance()
      .setReplySerializer((reply) => stringifyJson(reply));
    configureAdminHttp(app);
    allowUnreadBodies(app.getHttpAdapter().getInstance());
    serveDoor(app.getHttpAdapter().getInstance(), app.get(Door));
    serveConsole(app.getHttpAdapter().getInstance());
    app.get(McpEndpoint).mount(app.getHttpAdapter().getInstance());
  },
};
