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
  type ToolRunner,
} from '#tool-kit';

/** Acts on a tool's output before it is scrubbed, and may add to it. */
export type AfterRun = (
  output: ToolOutput,
  invocation: Invocation,
) => ToolOutput | Promise<ToolOutput>;

/** Takes a call to wherever its tool is hosted: this process, or a service behind NATS. */
export class Dispatcher {
  readonly workspaceRoot: string;
  private readonly remote: RemoteTools;
  private readonly runners: ToolRunner[] = [];
  private readonly afterRuns: AfterRun[] = [];

  constructor(bus: Bus, settings: ServiceSettings) {
    this.remote = new RemoteTools(bus);
    this.workspaceRoot = settings.workspaceRoot;
  }

  /** Hosts tools in this process. A later runner is asked first. */
  addRunner(runner: ToolRunner): void {
    this.runners.unshift(runner);
  }

  afterRun(step: AfterRun): void {
    this.afterRuns.push(step);
  }

  /** Never throws. */
  async run(tool: ToolSpec, invocation: Invocation, reporter: Reporter): Promise<ToolOutput> {
    try {
      let output = await (tool.host === 'tool-gateway'
        ? runInvocation(this.runners, this.workspaceRoot, invocation, reporter)
        : this.remote.run(tool, invocation, reporter));
      for (const step of this.afterRuns) output = await step(output, invocation);
      return output;
    } catch (error) {
      return failedOutput({ ...failureOf(error), code: 'outcome_unknown' });
    }
  }
}
