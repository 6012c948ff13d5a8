import { Controller } from '@nestjs/common';

import type { Place, Restored, Target } from '#checkpoints';
import {
  type CallContext,
  type CheckpointPage,
  type CheckpointsRequest,
  type Failure,
  Fault,
  type Restoration,
  type RestoreRequest,
  Workspace,
} from '#contracts';
import { JournalReader, startOfRecord } from '#journal';

import type { Access } from '../../calls/access.ts';
import { attemptOf } from '../../calls/attempt.ts';
import { CallPipeline, waitMsOf } from '../../calls/call-pipeline.ts';
import { checkContext, checkId, requireId } from '../../calls/identifiers.ts';
import { Serves } from '../../front-ends/serves.decorator.ts';
import { readerFor } from '../knowledge/reader.ts';
import { leavesFilesAlone } from './changing-calls.ts';
import { RESTORE, summaryOf, Undo } from './undo.ts';

const NOTHING_YET: Restored = {
  changes: { files: [], count: 0 },
  not_covered: [],
  not_covered_count: 0,
};

@Controller()
export class WorkspaceController {
  constructor(
    private readonly undo: Undo,
    private readonly pipeline: CallPipeline,
    private readonly reader: JournalReader,
  ) {}

  @Serves(Workspace.checkpoints)
  async checkpoints(
    { context, page_token }: CheckpointsRequest,
    access: Access,
  ): Promise<CheckpointPage> {
    const page = await this.undo.history.list(this.placeOf(context, access), page_token);
    const { scrubber } = access.secrets;
    const items = page.items.map((item) => ({
      ...item,
      changes: item.changes && scrubber.json(item.changes).value,
    }));
    return { ...page, items };
  }

  @Serves(Workspace.restore)
  async restore(request: RestoreRequest, access: Access): Promise<Restoration> {
    const { context, before_call_id, dry_run, call_id, if_plan } = request;
    const place = this.placeOf(context, access);
    requireId('before_call_id', before_call_id);
    checkId('if_plan', if_plan ?? '');
    const target = await this.targetOf(request, access);
    if (dry_run) {
      const { plan, ...preview } = await this.undo.history.preview(place, target);
      const restored = access.secrets.scrubber.json(preview).value;
      return {
        call_id: '',
        state: 'finished',
        summary: summaryOf(restored, before_call_id, true),
        ...restored,
        plan,
      };
    }
    const attempt = attemptOf(
      { tool: RESTORE.name, args: { before_call_id }, call_id },
      context,
      access,
    );
    const started_at = target.startedAtMs && new Date(target.startedAtMs).toISOString();
    const args = {
      before_call_id,
      ...(started_at && { started_at }),
      ...(if_plan !== undefined && { if_plan }),
    };
    // Like an upload, it is the loop's doing and not the model's, so tool policy has no say.
    const decision = { verdict: 'allow' as const, reason: '', steps: [] };
    const untilMs = performance.now() + waitMsOf({});
    const result = await this.pipeline.carryOut(
      { ...attempt, tool: RESTORE, args, decision },
      { untilMs },
    );
    if (result.error) throw Fault.from(result.error as Failure);
    const restored = (result.structured as Restored | undefined) ?? NOTHING_YET;
    return { call_id: result.call_id, state: result.state, summary: result.for_llm, ...restored };
  }

  private placeOf(context: CallContext, access: Access): Place {
    checkContext(context);
    return this.undo.placeOf(readerFor(access, context).snapshot, context);
  }

  /** A read or a script has no checkpoint of its own, but it has a time. */
  private async targetOf(
    { context, before_call_id: callId }: RestoreRequest,
    access: Access,
  ): Promise<Target> {
    const record = await this.reader.find(access.tenant, callId);
    const isHere =
      record?.opened.agent_id === context.agent_id &&
      record.person === access.secrets.cipher.person(context.user_id);
    if (!isHere || !leavesFilesAlone(record.opened.tool)) return { callId };
    return { callId, startedAtMs: Date.parse(startOfRecord(record.recordId)) };
  }
}
