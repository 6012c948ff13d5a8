import { type Bus, failureOf } from '#bus';
import type { Failure } from '#contracts';
import { judgesPaths, objectionToLinks } from '#policy-engine';
import type { ServiceSettings } from '#service';
import {
  failedOutput,
  RemoteTools,
  type Reporter,
  runInvocation,
  type ToolOutput,
  workspaceOf,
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
    const refusal = judgesPaths(tool, invocation) && (await this.judgeLinks(call));
    if (refusal) return failedOutput(refusal);
    try {
      const output = await this.extensions.aroundRun(call, reporter, send);
      this.extensions.noteOutput(output, invocation);
      return await this.media.forward(output, invocation);
    } catch (error) {
      return failedOutput({ ...failureOf(error), code: 'outcome_unknown' });
    }
  }

  /** Policy has judged the paths as text, without a look at the disk. */
  private async judgeLinks({ tool, invocation }: OwnedCall): Promise<Failure | undefined> {
    const { agent_id, user_id } = invocation.caller.context;
    try {
      const workspace = workspaceOf(
        this.settings.workspaceRoot,
        invocation.snapshot,
        agent_id,
        user_id,
      );
      const message = await objectionToLinks(tool, invocation, workspace);
      return message ? { code: 'denied', message } : undefined;
    } catch (error) {
      return failureOf(error);
    }
  }
}
