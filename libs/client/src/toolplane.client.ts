import {
  type CallResult,
  Calls,
  type CheckResult,
  Fault,
  type ListedTool,
  type Operation,
  type Sparse,
  Tools,
} from '#contracts';
import { CallRunner } from './call.runner.ts';
import type { CallOptions, Context, ToolCall, Traced } from './call.types.ts';
import type { Requester, RequestOptions } from './requester.ts';

const PAGE_COUNT_MAX = 1_000;

export class ToolplaneClient {
  constructor(private readonly requester: Requester) {}

  /** Every tool that this caller may use, sorted by name. */
  async listTools(context: Context, options: Traced = {}): Promise<ListedTool[]> {
    const tools: ListedTool[] = [];
    let page_token = '';
    for (let count = 0; count < PAGE_COUNT_MAX; count += 1) {
      const page = await this.repeatable(Tools.list, { context, page_token }, options);
      tools.push(...page.tools);
      page_token = page.next_page_token;
      if (!page_token) return tools;
    }
    throw new Fault('too_large', `The list of tools has more than ${PAGE_COUNT_MAX} pages.`);
  }

  /** Runs one call to its end. A failure is a result too. Aborting cancels the call. */
  call(call: ToolCall, context: Context, options: CallOptions = {}): Promise<CallResult> {
    return new CallRunner(this.requester, context, options).one(call);
  }

  /** Runs the calls of one model reply in order, and gives one result for each. */
  batch(
    calls: readonly ToolCall[],
    context: Context,
    options: CallOptions = {},
  ): Promise<CallResult[]> {
    return new CallRunner(this.requester, context, options).many(calls);
  }

  /** What policy would do with a call. Nothing runs. */
  check({ tool, args }: ToolCall, context: Context, options: Traced = {}): Promise<CheckResult> {
    return this.repeatable(Tools.check, { tool, args, context }, options);
  }

  /** A call's present result, after waiting up to `waitMs` for it to finish. */
  getCall(callId: string, options: Traced & { waitMs?: number } = {}): Promise<CallResult> {
    return this.repeatable(Calls.get, { call_id: callId, wait_ms: options.waitMs ?? 0 }, options);
  }

  cancelCall(callId: string, options: Traced = {}): Promise<CallResult> {
    return this.repeatable(Calls.cancel, { call_id: callId }, options);
  }

  /** Any public operation. A reply that is only an error is thrown as a `Fault`. */
  request<Request, Reply>(
    operation: Operation<Request, Reply>,
    body: Sparse<Request>,
    options?: RequestOptions,
  ): Promise<Reply> {
    return this.requester.request(operation, body, options);
  }

  /** Closes the client's own NATS connection. One that was passed in stays open. */
  close(): Promise<void> {
    return this.requester.close();
  }

  private repeatable<Request, Reply>(
    operation: Operation<Request, Reply>,
    body: Sparse<Request>,
    { signal, traceparent }: Traced,
  ): Promise<Reply> {
    return this.request(operation, body, { signal, traceparent, retry: true });
  }
}
