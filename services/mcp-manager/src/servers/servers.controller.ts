import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  Mcp,
  type McpAccepted,
  type McpAcceptRequest,
  type McpChangePage,
  type McpChangesRequest,
  type McpErasureReply,
  type McpErasureRequest,
  type McpOwnTools,
  type McpOwnToolsRequest,
  type McpRefreshRequest,
  type McpServerHealth,
  type McpServerList,
  type TenantReference,
} from '#contracts';
import { OwnerRecords } from '../scopes/owner-records.ts';
import { ServerAdmin } from './server-admin.ts';

@Controller()
export class ServersController {
  constructor(
    private readonly admin: ServerAdmin,
    private readonly owners: OwnerRecords,
  ) {}

  @Handles(Mcp.listServers)
  list({ tenant }: TenantReference): Promise<McpServerList> {
    return this.admin.list(tenant);
  }

  @Handles(Mcp.refresh)
  refresh(request: McpRefreshRequest): Promise<McpServerHealth> {
    return this.admin.refresh(request);
  }

  @Handles(Mcp.listChanges)
  changes(request: McpChangesRequest): Promise<McpChangePage> {
    return this.admin.changes(request);
  }

  @Handles(Mcp.accept)
  accept(request: McpAcceptRequest): Promise<McpAccepted> {
    return this.admin.accept(request);
  }

  @Handles(Mcp.listOwnTools)
  ownTools(request: McpOwnToolsRequest): Promise<McpOwnTools> {
    return this.owners.ownTools(request);
  }

  @Handles(Mcp.eraseUser)
  eraseUser(request: McpErasureRequest): Promise<McpErasureReply> {
    return this.owners.eraseUser(request);
  }
}
