import { Calls, type CallResult, type Failure, Tools } from '#contracts';
import { Scrubber } from '#scrubber';
import type { Catalogue } from '../catalogue/catalogue.ts';
import { pageOfTools } from '../catalogue/tool-list.ts';
import type { Door } from '../door/door.ts';
import { type BatchRunner, shortId } from './batch-runner.ts';
import type { CallOutcomes } from './call-outcomes.ts';
import type { CallPipeline } from './call-pipeline.ts';
import type { Callers } from './callers.ts';
import { checkContext } from './identifiers.ts';
import { failedResult } from './results.ts';

/** A loop hands whatever comes back to its model, so even a malformed call gets a whole result. */
const asResult = (failure: Failure, request?: { call_id: string }): CallResult =>
  failedResult(shortId(request?.call_id ?? ''), failure, new Scrubber());

export class CallRoutes {
  constructor(
    door: Door,
    callers: Callers,
    catalogue: Catalogue,
    pipeline: CallPipeline,
    batches: BatchRunner,
    outcomes: CallOutcomes,
  ) {
    door.open(Tools.list, async ({ context, page_token }, access) => {
      checkContext(context);
      const caller = await callers.resolve(context, access);
      return pageOfTools(await catalogue.listed(access.snapshot, caller), page_token);
    });
    door.open(Tools.call, (request, access) => pipeline.call(request, access), asResult);
    door.open(Tools.batch, (request, access) => batches.run(request, access));
    door.open(Tools.check, (request, access) => pipeline.check(request, access));
    door.open(Calls.get, (request, access) => outcomes.get(request, access));
    door.open(Calls.cancel, (request, access) => outcomes.cancel(request, access));
  }
}
