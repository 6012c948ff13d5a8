import { Controller, type OnModuleInit } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { Handles } from '#bus';
import { type ExecutionState, type FollowRequest, Host, type InvocationMessage } from '#contracts';
import { ToolHost } from '#tool-kit';

@Controller()
export class ToolHostController implements OnModuleInit {
  private host!: ToolHost;

  constructor(private readonly modules: ModuleRef) {}

  /** The service's own module provides the host, and exports nothing. */
  onModuleInit(): void {
    this.host = this.modules.get(ToolHost, { strict: false });
  }

  @Handles(Host.run)
  run(message: InvocationMessage): Promise<ExecutionState> {
    return this.host.run(message);
  }

  @Handles(Host.follow)
  follow(request: FollowRequest): Promise<ExecutionState> {
    return this.host.follow(request);
  }
}
