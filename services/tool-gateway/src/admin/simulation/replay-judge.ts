import { LRUCache } from 'lru-cache';
import { agentOf, type Snapshot } from '#config';
import type { Caller, CallOpened, ToolSpec } from '#contracts';
import type { OpeningPayload } from '#journal';
import { availability, decide, type Decision, readsArguments } from '#policy-engine';
import { checkArguments, workspaceOf } from '#tool-kit';
import type { Workspace } from '#workspace';
import type { Catalogue } from '../../calls/catalogue/catalogue.ts';

const REMEMBERED_MAX = 5_000;

export type Ruling = Pick<Decision, 'verdict' | 'reason'>;

const deny = (reason: string): Ruling => ({ verdict: 'deny', reason });

/** Judges recorded calls as the gateway would under another configuration. */
export class ReplayJudge {
  private readonly tools = new LRUCache<string, { tool?: ToolSpec }>({ max: REMEMBERED_MAX });
  private readonly workspaces = new LRUCache<string, Workspace>({ max: REMEMBERED_MAX });

  constructor(
    private readonly snapshot: Snapshot,
    private readonly catalogue: Catalogue,
    private readonly volumeRoot: string,
  ) {}

  /** Undefined when the verdict may depend on what was scrubbed or cut from the arguments. */
  async judge(opened: CallOpened, { caller, args }: OpeningPayload): Promise<Ruling | undefined> {
    const { snapshot } = this;
    const agent = agentOf(snapshot, opened.agent_id);
    if (!snapshot.config.enabled) return deny('The tenant is disabled.');
    if (!agent) return deny(`There is no agent ${opened.agent_id}.`);
    if (!agent.enabled) return deny(`The agent ${opened.agent_id} is disabled.`);
    const tool = await this.toolOf(caller, opened.tool);
    if (!tool) return deny(`There is no tool ${opened.tool}.`);

    const isRead = (): boolean => readsArguments(snapshot, opened.agent_id, tool);
    const checked =
      opened.argument_redactions > 0 || opened.is_excerpt
        ? undefined
        : checkArguments(tool, args, isRead);
    if (checked?.ok) {
      const call = { args: checked.value, workspace: this.workspaceOf(caller) };
      return decide(call, caller, tool, snapshot);
    }
    const { removal } = availability(caller, tool, snapshot);
    if (removal) return deny(removal.detail);
    return checked && deny(checked.error.message);
  }

  private async toolOf(caller: Caller, name: string): Promise<ToolSpec | undefined> {
    const key = `${caller.context.agent_id}\n${name}`;
    const known = this.tools.get(key);
    if (known) return known.tool;
    // Given a user, the catalogue may connect to an MCP server in their name.
    const nobody = { ...caller, context: { ...caller.context, user_id: '' } };
    const tool = await this.catalogue.resolve(this.snapshot, nobody, name);
    this.tools.set(key, { tool });
    return tool;
  }

  private workspaceOf({ context: { agent_id, user_id } }: Caller): Workspace {
    const key = `${agent_id}\n${user_id}`;
    const known = this.workspaces.get(key);
    if (known) return known;
    const workspace = workspaceOf(this.volumeRoot, this.snapshot, agent_id, user_id);
    this.workspaces.set(key, workspace);
    return workspace;
  }
}
