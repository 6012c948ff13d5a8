import { Calls, type CallResult, type Failure, Tools } from '#contracts';
import { Scrubber } from '#scrubber';
import type { Catalogue } from '../calls/catalogue/catalogue.ts';
import { pageOfTools } from '../calls/catalogue/tool-list.ts';
import type { Door } from './door.ts';
import { type BatchRunner, shortId } from '../calls/batch-runner.ts';
import type { CallOutcomes } from '../calls/call-outcomes.ts';
import type { CallPipeline } from '../calls/call-pipeline.ts';
import type { Callers } from '../calls/callers.ts';
import { checkContext } from '../calls/identifiers.ts';
import { failedResult } from '../calls/results.ts';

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
