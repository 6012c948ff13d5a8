import type { ServiceDefinition } from '#service';
import { configureAdminHttp } from './admin/admin-http.ts';
import { callWorkers } from './calls/calls.module.ts';
import { Door } from './door/door.ts';
import { FaultFilter } from './door/fault.filter.ts';
import { serveDoor } from './door/http-door.ts';
import { GatewayModule } from './gateway.module.ts';
import { gatewaySchema } from './journal/gateway.schema.ts';
import { runWorkers } from './runs/runs.module.ts';
import { McpEndpoint } from './mcp/mcp.endpoint.ts';
import { mcpWorkers } from './mcp/mcp.module.ts';

export const gatewayService: ServiceDefinition = {
  name: 'tool-gateway',
  module: GatewayModule,
  schemas: [gatewaySchema],
  // The door opens last.
  workers: [...callWorkers, ...runWorkers, ...mcpWorkers, Door],
  configureHttp(app) {
    app.useGlobalFilters(new FaultFilter());
    configureAdminHttp(app);
    serveDoor(app.getHttpAdapter().getInstance(), app.get(Door));
    app.get(McpEndpoint).mount(app.getHttpAdapter().getInstance());
  },
};
