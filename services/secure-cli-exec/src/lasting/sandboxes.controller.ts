import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  type EndedSandboxes,
  type EndSandboxesRequest,
  Sandboxes,
  type SandboxList,
  type SandboxReference,
  type SandboxSearch,
  type SandboxStop,
} from '#contracts';
import { LastingSandboxes } from './lasting-sandboxes.ts';

@Controller()
export class SandboxesController {
  constructor(private readonly sandboxes: LastingSandboxes) {}

  @Handles(Sandboxes.end)
  async end(request: EndSandboxesRequest): Promise<EndedSandboxes> {
    return { count: await this.sandboxes.endAll(request) };
  }

  @Handles(Sandboxes.list)
  list(search: SandboxSearch): SandboxList {
    return this.sandboxes.list(search);
  }

  @Handles(Sandboxes.stop)
  async stop(reference: SandboxReference): Promise<SandboxStop> {
    return { stopped: await this.sandboxes.stopOne(reference) };
  }
}
