import { type Bus, failureOf } from '#bus';
import type { ServiceSettings } from '#service';
import {
  failedOutput,
  RemoteTools,
  type Reporter,
  runInvocation,
  type ToolOutput,
} from '#tool-kit';
import type { Extensions } from './extensions.ts';
import type { OwnedCall } from './live-call.ts';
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
  async run(call: OwnedCall, reporter: Reporter): Promise<ToolOutput> {
    const { tool, invocation } = call;
    const send = (): Promise<ToolOutput> =>
      tool.host === 'tool-gateway'
        ? runInvocation(this.extensions.runners, this.settings.workspaceRoot, invocation, reporter)
        : this.remote.run(tool, invocation, reporter);
    try {
      const output = await this.extensions.aroundRun(call, reporter, send);
      this.extensions.noteOutput(output, invocation);
      return await this.media.forward(output, invocation);
    } catch (error) {
      return failedOutput({ ...failureOf(error), code: 'outcome_unknown' });
    }
  }
}
