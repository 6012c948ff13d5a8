import { stringifyJson } from '#contracts';
import { knowledgeSchema } from '#knowledge-tools';
import type { ServiceDefinition } from '#service';
import { configureAdminHttp } from './admin/admin-http.module.ts';
import { callWorkers } from './calls/calls.module.ts';
import { serveConsole } from './console/serve-console.ts';
import { Door } from './door/door.ts';
import { FaultFilter } from './door/fault.filter.ts';
import { serveDoor } from './door/http-door.ts';
import { TenantEraser } from './erasure/tenant.eraser.ts';
import { allowUnreadBodies } from './files/unread-body.dto.ts';
import { GatewayModule } from './gateway.module.ts';
import { gatewaySchema } from './gateway.schema.ts';
import { EmbeddingWorker } from './knowledge/embeddings.ts';
import { Tallies } from './records/tallies.ts';
import { runWorkers } from './runs/runs.module.ts';
import { McpEndpoint } from './mcp/mcp.endpoint.ts';
import { mcpWorkers } from './mcp/mcp.module.ts';

export const gatewayService: ServiceDefinition = {
  name: 'tool-gateway',
  module: GatewayModule,
  schemas: [gatewaySchema, knowledgeSchema],
  // The door opens last.
  workers: [...callWorkers, EmbeddingWorker, Tallies, ...runWorkers, ...mcpWorkers, Door],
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
