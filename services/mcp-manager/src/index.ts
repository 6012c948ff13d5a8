import type { ServiceDefinition } from '#service';
import { ToolHost } from '#tool-kit';
import { McpModule } from './mcp.module.ts';
import { mcpSchema } from './mcp.schema.ts';
import { OwnedConnections } from './scopes/owned-connections.ts';
import { OwnerRecords } from './scopes/owner-records.ts';
import { ServerPool } from './servers/server-pool.ts';
import { SignInRecords } from './sign-in/sign-in-records.ts';
import { TenantSignOut } from './sign-in/tenant-sign-out.ts';

export const mcpManagerService: ServiceDefinition = {
  name: 'mcp-manager',
  module: McpModule,
  schemas: [mcpSchema],
  removalHook: TenantSignOut,
  workers: [OwnedConnections, OwnerRecords, SignInRecords, ServerPool, ToolHost],
};
