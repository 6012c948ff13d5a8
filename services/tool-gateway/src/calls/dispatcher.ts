import { type Bus, failureOf } from '#bus';
import type { ToolSpec } from '#contracts';
import type { ServiceSettings } from '#service';
import {
  failedOutput,
  type Invocation,
  RemoteTools,
  type Reporter,
  runInvocation,
  type ToolOutput,
} from '#tool-kit';
import type { Extensions } from './extensions.ts';
import type { MediaForwarder } from './runs/media-forwarder.ts';

/** Takes a call to wherever its tool is hosted: this process, or a service behind NATS. */
export class Dispatcher {
  private readonly remote: RemoteTools;

  constructor(
    bus: Bus,
    private readonly settings: ServiceSettings,
    private readonly extensions: Extensions,
    private readonly media: MediaForwarder,
  ) {
    this.remote = new RemoteTools(bus);
  }

  /** Never throws. */
  async run(tool: ToolSpec, invocation: Invocation, reporter: Reporter): Promise<ToolOutput> {
    try {
      const output = await (tool.host === 'tool-gateway'
        ? runInvocation(this.extensions.runners, this.settings.workspaceRoot, invocation, reporter)
        : this.remote.run(tool, invocation, reporter));
      this.extensions.noteOutput(output, invocation);
      return await this.media.forward(output, invocation);
    } catch (error) {
      return failedOutput({ ...failureOf(error), code: 'outcome_unknown' });
    }
  }
}
