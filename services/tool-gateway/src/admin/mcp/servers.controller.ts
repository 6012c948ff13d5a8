import { Body, Get, Param, Post, Query } from '@nestjs/common';
import { Bus } from '#bus';
import {
  type Actor,
  Mcp,
  type McpAccepted,
  mcpAcceptedShape,
  type McpChangePage,
  mcpChangePageShape,
  type McpServerHealth,
  mcpServerHealthShape,
  type McpServerList,
  mcpServerListShape,
} from '#contracts';
import { BridgedWarnings } from '../bridged-warnings.ts';
import { Acting, AdminController, PageQuery, Replies } from '../kit/index.ts';
import { McpAcceptBody, McpRefreshBody } from './mcp.dto.ts';

@AdminController('tenants/:tenant/mcp/servers')
export class McpServersController {
  constructor(
    private readonly bus: Bus,
    private readonly bridged: BridgedWarnings,
  ) {}

  @Get()
  @Replies(mcpServerListShape, 'Gives the health of each MCP server.')
  async list(@Param('tenant') tenant: string): Promise<McpServerList> {
    const { items } = await this.bus.request(Mcp.listServers, { tenant });
    return { items, warnings: await this.bridged.at(['tenants', tenant]) };
  }

  @Post(':server/refresh')
  @Replies(mcpServerHealthShape, 'Connects to a server, or lists its tools again, now.')
  refresh(
    @Param('tenant') tenant: string,
    @Param('server') server: string,
    @Body() { user_id }: McpRefreshBody,
  ): Promise<McpServerHealth> {
    return this.bus.request(Mcp.refresh, { tenant, server, user_id });
  }

  @Get(':server/changes')
  @Replies(mcpChangePageShape, 'Lists the held tools, with their old and new definitions.')
  changes(
    @Param('tenant') tenant: string,
    @Param('server') server: string,
    @Query() { page_token }: PageQuery,
  ): Promise<McpChangePage> {
    return this.bus.request(Mcp.listChanges, { tenant, server, page_token });
  }

  @Post(':server/accept')
  @Replies(mcpAcceptedShape, 'Lets held tools be used as they are now described.')
  accept(
    @Acting() { name: actor }: Actor,
    @Param('tenant') tenant: string,
    @Param('server') server: string,
    @Body() { tool, digest }: McpAcceptBody,
  ): Promise<McpAccepted> {
    return this.bus.request(Mcp.accept, { tenant, server, tool, digest, actor });
  }
}
