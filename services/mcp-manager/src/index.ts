import type { ServiceDefinition } from '#service';
import { ToolHost } from '#tool-kit';
import { McpManagerModule } from './mcp-manager.module.ts';
import { mcpSchema } from './mcp.schema.ts';
import { ServerPool } from './servers/server.pool.ts';

export const mcpManagerService: ServiceDefinition = {
  name: 'mcp-manager',
  module: McpManagerModule,
  schemas: [mcpSchema],
  workers: [ServerPool, ToolHost],
};
