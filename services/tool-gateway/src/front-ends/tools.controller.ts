import { Controller } from '@nestjs/common';
import {
  type AnswerRequest,
  type BatchRequest,
  type BatchResults,
  type CallReference,
  type CallRequest,
  type CallResult,
  Calls,
  type CheckResult,
  type Failure,
  type ListToolsRequest,
  type ToolList,
  Tools,
} from '#contracts';
import { Scrubber } from '#scrubber';
import type { Access } from '../calls/access.ts';
import { Catalogue } from '../calls/catalogue/catalogue.ts';
import { pageOfTools } from '../calls/catalogue/tool-list.ts';
import { BatchRunner, shortId } from '../calls/batch-runner.ts';
import { CallOutcomes } from '../calls/call-outcomes.ts';
import { CallPipeline } from '../calls/call-pipeline.ts';
import { Callers } from '../calls/callers.ts';
import { checkContext } from '../calls/identifiers.ts';
import { Answers } from '../calls/questions/answers.ts';
import { failedResult } from '../calls/results.ts';
import { Serves } from './serves.decorator.ts';

/** A loop hands whatever comes back to its model, so even a malformed call gets a whole result. */
const asResult = (failure: Failure, request?: { call_id: string }): CallResult =>
  failedResult(shortId(request?.call_id ?? ''), failure, new Scrubber());

@Controller()
export class ToolsController {
  constructor(
    private readonly callers: Callers,
    private readonly catalogue: Catalogue,
    private readonly pipeline: CallPipeline,
    private readonly batches: BatchRunner,
    private readonly outcomes: CallOutcomes,
    private readonly answers: Answers,
  ) {}

  @Serves(Tools.list)
  async list(request: ListToolsRequest, access: Access): Promise<ToolList> {
    checkContext(request.context);
    const caller = await this.callers.resolve(request.context, access);
    return pageOfTools(await this.catalogue.listed(access.snapshot, caller), request);
  }

  @Serves(Tools.call, asResult)
  call(request: CallRequest, access: Access): Promise<CallResult> {
    return this.pipeline.call(request, access);
  }

  @Serves(Tools.batch)
  batch(request: BatchRequest, access: Access): Promise<BatchResults> {
    return this.batches.run(request, access);
  }

  @Serves(Tools.check)
  check(request: CallRequest, access: Access): Promise<CheckResult> {
    return this.pipeline.check(request, access);
  }

  @Serves(Calls.get)
  get(request: CallReference, access: Access): Promise<CallResult> {
    return this.outcomes.get(request, access);
  }

  @Serves(Calls.answer)
  answer(request: AnswerRequest, access: Access): Promise<CallResult> {
    return this.answers.give(request, access);
  }

  @Serves(Calls.cancel)
  cancel(request: CallReference, access: Access): Promise<CallResult> {
    return this.outcomes.cancel(request, access);
  }
}
