import { agentOf, type Snapshot, subjectOfHolder } from '#config';
import { type Caller, Fault, parseExactJson, type ToolSpec } from '#contracts';
import type { CallRecord, OpeningPayload } from '#journal';
import type { ServiceSettings } from '#service';
import { type Attempt, type Examined, refusedBy } from './attempt.ts';
import type { Authenticator } from './authenticator.ts';
import type { Callers } from './callers.ts';
import type { Catalogue } from './catalogue/catalogue.ts';
import { INDIRECT_CALL, meantBy, requireBridged } from './catalogue/indirect-call.ts';
import { judge } from './judge.ts';

const NAME_SLOT = '{tool_name}';

/** The steps that change nothing, which calls, dry runs and approvals share. */
export class Examiner {
  constructor(
    private readonly callers: Callers,
    private readonly catalogue: Catalogue,
    private readonly authenticator: Authenticator,
    private readonly settings: ServiceSettings,
  ) {}

  /** Finds the caller and the tool, validates the arguments, and judges. Never throws. */
  async examine(attempt: Attempt): Promise<Examined> {
    const { access, toolName } = attempt;
    let { caller, tool } = attempt;
    let meant = attempt;
    try {
      caller = await this.callers.resolve(caller.context, access);
      const { can_answer } = attempt.caller;
      if (can_answer) caller = { ...caller, can_answer };
      tool = await this.resolveTool(access.snapshot, caller, toolName);
      if (tool === INDIRECT_CALL) {
        meant = { ...attempt, ...meantBy(attempt.args) };
        tool = await this.resolveTool(access.snapshot, caller, meant.toolName);
        requireBridged(tool);
      }
      return judge(meant, caller, tool, this.settings.workspaceRoot);
    } catch (error) {
      return refusedBy(error, { ...meant, caller, tool, decision: undefined });
    }
  }

  /** For a call that has waited, while its key, the policy or its run may have changed. */
  async reexamine(attempt: Attempt): Promise<Examined> {
    const { tenant, principal, traceparent } = attempt.access;
    try {
      const access = await this.authenticator.reenter(tenant, principal, traceparent);
      return await this.examine({
        ...attempt,
        access: { ...access, client: attempt.access.client },
      });
    } catch (error) {
      return refusedBy(error, attempt);
    }
  }

  /** A recorded call with its very arguments, judged under the configuration of now. May throw. */
  async restore(
    { recordId, tenant, traceparent, opened }: CallRecord,
    payload: OpeningPayload | undefined,
  ): Promise<Examined> {
    if (!payload?.sealed) throw new Fault('denied', 'Its arguments have been erased.');
    const { key_id: id } = opened;
    const asker = { id, name: payload.by ?? '', subject: subjectOfHolder(id) };
    const access = await this.authenticator.reenter(tenant, asker, traceparent);
    return this.examine({
      access,
      callId: opened.call_id,
      named: true,
      toolName: opened.tool,
      fingerprint: opened.fingerprint ?? '',
      caller: payload.caller,
      args: parseExactJson(access.secrets.cipher.open(payload.sealed, recordId)),
      script: opened.script_record_id,
    });
  }

  private async resolveTool(
    snapshot: Snapshot,
    caller: Caller,
    toolName: string,
  ): Promise<ToolSpec> {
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
