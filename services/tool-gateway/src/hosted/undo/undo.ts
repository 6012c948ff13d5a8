import { randomUUID } from 'node:crypto';

import { type Bus, failureOf } from '#bus';
import {
  History,
  Keeper,
  type Kept,
  type Place,
  type Restored,
  type Target,
  type Visits,
} from '#checkpoints';
import type { Clock } from '#concurrency';
import { type Snapshot, undoFor } from '#config';
import { type CallContext, Fault, type ToolSpec } from '#contracts';
import { findWriterThrough } from '#file-tools';
import type { ServiceSettings } from '#service';
import { failedOutput, type Reporter, type ToolOutput, workspaceOf } from '#tool-kit';
import type { Workspace } from '#workspace';

import type { OwnedCall } from '../../calls/live-call.ts';
import { reachOf } from './changing-calls.ts';

/** A restore is journalled as a call of this. No catalogue has it, so no model can call it. */
export const RESTORE: ToolSpec = {
  name: 'workspace.restore',
  description: "Puts a workspace's files back as they were before a call.",
  parameters: {},
  capability: 'mutating',
  groups: [],
  source: 'builtin',
  host: 'tool-gateway',
  timeout_ms: 600_000,
};

const NEVER_COVERED =
  "Never covered: ignored folders such as node_modules and .git, very large files, the team's folder, " +
  'memory and context files, and effects outside the workspace, such as what was sent or pushed.';

export function summaryOf(
  { changes, not_covered_count }: Restored,
  callId: string,
  isDryRun = false,
): string {
  const paths = (count: number): string => `${count} ${count === 1 ? 'path' : 'paths'}`;
  const done = `${isDryRun ? 'Would restore' : 'Restored'} ${paths(changes.count)} to before the call ${callId}.`;
  const left =
    not_covered_count > 0 ? ` Not covered, and left alone: ${paths(not_covered_count)}.` : '';
  return `${done}${left} ${NEVER_COVERED}`;
}

function withWarning(output: ToolOutput, warning: string): ToolOutput {
  const text = `\n[${warning}]`;
  const parts = output.parts?.length
    ? [...output.parts, { before: '', text, after: '' }]
    : output.parts;
  return { ...output, forLlm: (output.forLlm || (output.error?.message ?? '')) + text, parts };
}

/** Puts checkpoints around whatever changes a workspace's files, and runs restores. */
export class Undo {
  readonly history: History;
  private readonly keeper: Keeper;

  constructor(
    private readonly bus: Bus,
    private readonly settings: ServiceSettings,
    visits: Visits,
    clock: Clock,
  ) {
    this.history = new History(visits, clock);
    this.keeper = new Keeper(visits, clock);
  }

  placeOf(
    snapshot: Snapshot,
    { agent_id, user_id }: Pick<CallContext, 'agent_id' | 'user_id'>,
  ): Place {
    const workspace = workspaceOf(this.settings.workspaceRoot, snapshot, agent_id, user_id);
    return { workspace, config: undoFor(snapshot) };
  }

  /** A call that changes no file passes straight through. */
  aroundRun(
    call: OwnedCall,
    reporter: Reporter,
    run: () => Promise<ToolOutput>,
  ): Promise<ToolOutput> {
    const reach = call.tool === RESTORE ? 'any' : reachOf(call.invocation);
    if (!reach) return run();
    const { signal } = reporter;
    const running =
      call.tool === RESTORE ? this.restore(call, signal) : this.keep(call, reach, signal, run);
    return running.catch((error: unknown) => failedOutput(failureOf(error)));
  }

  /** For a write that is no tool's call. It gets an id of its own. */
  async aroundWrite<Value>(
    snapshot: Snapshot,
    { workspace, path, kind }: { workspace: Workspace; path: string; kind: string },
    write: () => Promise<Value>,
  ): Promise<Kept<Value>> {
    const config = undoFor(snapshot);
    if (!config.enabled) return { value: await write() };
    const change = { callId: `${kind}-${randomUUID()}`, tool: kind, paths: [path] };
    return this.keeper.around({ workspace, config }, change, write);
  }

  private async keep(
    { callId, tool, invocation: { snapshot, caller, deadlineMs } }: OwnedCall,
    reach: string[] | 'any',
    signal: AbortSignal,
    run: () => Promise<ToolOutput>,
  ): Promise<ToolOutput> {
    const place = this.placeOf(snapshot, caller.context);
    if (!place.config.enabled) return run();
    const change = {
      callId,
      tool: tool.name,
      paths: reach === 'any' ? undefined : reach,
      signal,
      deadlineMs,
    };
    const sending = (): Promise<ToolOutput> =>
      run().catch((error: unknown) =>
        failedOutput({ ...failureOf(error), code: 'outcome_unknown' }),
      );
    const changedNothing = ({ error }: ToolOutput): boolean =>
      error !== undefined && !['outcome_unknown', 'timeout', 'cancelled'].includes(error.code);
    const { value, changes, warning } = await this.keeper.around(
      place,
      change,
      sending,
      changedNothing,
    );
    const isMoot = reach !== 'any' && changedNothing(value);
    return { ...(warning && !isMoot ? withWarning(value, warning) : value), changes };
  }

  private async restore(
    { callId, invocation }: OwnedCall,
    signal: AbortSignal,
  ): Promise<ToolOutput> {
    const { snapshot, caller, args } = invocation;
    const place = this.placeOf(snapshot, caller.context);
    const target: Target = {
      callId: args.before_call_id as string,
      startedAtMs: args.started_at ? Date.parse(args.started_at as string) : undefined,
    };
    const requireIdle = (): Promise<void> => this.requireIdle(place.workspace);
    const restored = await this.history.restore(place, target, {
      callId,
      tool: RESTORE.name,
      signal,
      ifPlan: args.if_plan as string | undefined,
      requireIdle,
    });
    return {
      forLlm: summaryOf(restored, target.callId),
      structured: restored,
      changes: restored.changes,
    };
  }

  private async requireIdle(workspace: Workspace): Promise<void> {
    // Asking takes away the marks of replicas that have gone. One that is slow to answer keeps its own.
    for (const command of await workspace.commandsNear('.'))
      await findWriterThrough(this.bus)(command, '.').catch(() => undefined);
    if ((await workspace.commandsNear('.')).length === 0) return;
    const advice = 'Wait for it, cancel its call, or stop it with the process tool.';
    throw new Fault(
      'conflict',
      `A command is running in this workspace, so nothing was restored. ${advice}`,
    );
  }
}
