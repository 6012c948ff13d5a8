import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import { type EndedSandboxes, type EndSandboxesRequest, Sandboxes } from '#contracts';
import { LastingSandboxes } from './lasting-sandboxes.ts';

@Controller()
export class SandboxesController {
  constructor(private readonly sandboxes: LastingSandboxes) {}

  @Handles(Sandboxes.end)
  async end(request: EndSandboxesRequest): Promise<EndedSandboxes> {
    return { count: await this.sandboxes.endAll(request) };
  }
}
