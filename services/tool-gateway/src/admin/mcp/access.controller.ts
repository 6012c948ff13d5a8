import { Body, Get, Param, Post, Query } from '@nestjs/common';
import {
  type Actor,
  McpAccess,
  type McpAccessPage,
  mcpAccessPageShape,
  type McpAccessRequest,
  mcpAccessRequestShape,
} from '#contracts';
import { Acting, AdminController, Admits, Holder, PolicyClient, Replies } from '../kit/index.ts';
import { type Principal, requireAgent } from '../../calls/access.ts';
import { McpAccessBody, McpAccessQuery, McpReviewBody } from './mcp.dto.ts';

@AdminController('tenants/:tenant/mcp/requests')
export class McpAccessController {
  constructor(private readonly policy: PolicyClient) {}

  @Post()
  @Admits('admin', 'agent')
  @Replies(mcpAccessRequestShape, 'Asks for a grant for an MCP server.')
  request(
    @Acting() actor: Actor,
    @Holder() principal: Principal,
    @Param('tenant') tenant: string,
    @Body() { server, user_id, agent_id, tool_allow, reason }: McpAccessBody,
  ): Promise<McpAccessRequest> {
    if (agent_id) requireAgent(principal, agent_id);
    const ask = { actor, tenant, server, user_id, agent_id, tool_allow, reason };
    return this.policy.ask(McpAccess.request, ask);
  }

  @Get()
  @Replies(mcpAccessPageShape, 'Lists access requests, oldest first.')
  list(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Query() { status, page_token, page_size }: McpAccessQuery,
  ): Promise<McpAccessPage> {
    return this.policy.ask(McpAccess.list, { actor, tenant, status, page_token, page_size });
  }

  @Get(':id')
  @Admits('admin', 'agent')
  @Replies(mcpAccessRequestShape, 'Gives one access request.')
  get(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Param('id') id: string,
  ): Promise<McpAccessRequest> {
    return this.policy.ask(McpAccess.get, { actor, tenant, id });
  }

  @Post(':id/approve')
  @Replies(
    mcpAccessRequestShape,
    'Approves a request, and makes its grant in the same transaction.',
  )
  approve(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Param('id') id: string,
    @Body() { note, tool_allow }: McpReviewBody,
  ): Promise<McpAccessRequest> {
    return this.policy.change(McpAccess.review, {
      actor,
      tenant,
      id,
      note,
      tool_allow,
      approve: true,
    });
  }

  @Post(':id/reject')
  @Replies(mcpAccessRequestShape, 'Rejects a request.')
  reject(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Param('id') id: string,
    @Body() { note }: McpReviewBody,
  ): Promise<McpAccessRequest> {
    return this.policy.ask(McpAccess.review, { actor, tenant, id, note, approve: false });
  }
}
