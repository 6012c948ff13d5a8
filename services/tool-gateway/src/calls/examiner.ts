import { failureOf } from '#bus';
import { agentOf, type Snapshot } from '#config';
import { Fault, type JsonObject, type ToolSpec, unwrap } from '#contracts';
import { availability, decide, readsArguments } from '#policy-engine';
import { checkArguments, workspaceOf } from '#tool-kit';
import type { Catalogue } from './catalogue/catalogue.ts';
import type { Attempt } from './attempt.ts';
import type { Callers } from './callers.ts';
import type { Dispatcher } from './dispatcher.ts';
import { canonical } from './fingerprint.ts';

const NAME_SLOT = '{tool_name}';

/** The steps that change nothing, which calls, dry runs and approvals share. None of them throws. */
export class Examiner {
  constructor(
    private readonly callers: Callers,
    private readonly catalogue: Catalogue,
    private readonly dispatcher: Dispatcher,
  ) {}

  /** Finds the caller and the tool, validates the arguments, and judges. */
  async examine(attempt: Attempt): Promise<void> {
    attempt.failure = attempt.decision = undefined;
    try {
      const { access } = attempt;
      attempt.caller = await this.callers.resolve(attempt.caller.context, access);
      const tool = await this.resolveTool(attempt);
      attempt.tool = tool;
      const args = checkArguments(tool, attempt.args, () =>
        readsArguments(access.snapshot, attempt.caller.context.agent_id, tool),
      );
      // A hidden tool is denied whatever its arguments, so that its schema stays hidden too.
      if (!args.ok && !availability(attempt.caller, tool, access.snapshot).removal) unwrap(args);
      if (args.ok && args.value !== attempt.args) canonical(args.value);
      if (args.ok) attempt.args = args.value;
      this.judge(attempt, tool, args.ok ? args.value : {});
    } catch (error) {
      attempt.failure = failureOf(error);
    }
  }

  private judge(attempt: Attempt, tool: ToolSpec, args: JsonObject): void {
    const {
      caller,
      access: { snapshot },
    } = attempt;
    const { agent_id, user_id } = caller.context;
    const workspace = workspaceOf(this.dispatcher.workspaceRoot, snapshot, agent_id, user_id);
    attempt.decision = decide({ args, workspace }, caller, tool, snapshot);
    if (attempt.decision.verdict !== 'deny') return;
    const message = `Policy denies this call. ${attempt.decision.reason}`;
    attempt.failure = {
      code: 'denied',
      message: `${message} Try another way, or ask an administrator.`,
    };
  }

  private async resolveTool({
    access: { snapshot },
    caller,
    toolName,
  }: Attempt): Promise<ToolSpec> {
    const name = withoutPrefix(toolName, snapshot, caller.context.agent_id);
    const tool =
      (await this.catalogue.resolve(snapshot, caller, name)) ??
      (await this.catalogue.resolve(snapshot, caller, toolName));
    if (tool) return tool;
    const near = await this.catalogue.suggest(snapshot, caller, name);
    const advice = near ? `Did you mean ${near}?` : 'Use one from your list of tools.';
    throw new Fault('unknown_tool', `There is no tool "${toolName}". ${advice}`);
  }
}

function withoutPrefix(name: string, snapshot: Snapshot, agentId: string): string {
  const template =
    agentOf(snapshot, agentId)?.tools.tool_call_prefix ??
    snapshot.config.tools.tool_call_prefix ??
    snapshot.platform.tools.tool_call_prefix;
  if (!template) return name;
  const [head = '', tail = ''] = template.split(NAME_SLOT);
  const fits = name.startsWith(head) && name.endsWith(tail);
  return fits ? name.slice(head.length, name.length - tail.length) : name;
}
