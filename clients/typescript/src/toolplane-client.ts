import {
  type AppendedSession,
  type AppendSessionRequest,
  type CallResult,
  Calls,
  type CheckResult,
  Context as Prompt,
  Fault,
  type ListedTool,
  type Operation,
  type PromptFile,
  type Restoration,
  Sessions,
  type Sparse,
  Tools,
  type UploadedFile,
  Workspace,
  type WorkspaceCheckpoint,
} from './wire/index.ts';
import { CallRunner } from './call-runner.ts';
import type { Answer, CallOptions, Context, ToolCall, Traced } from './call.types.ts';
import type { FileContent, Files } from './files/files.ts';
import { type View, viewOf } from './files/view.ts';
import type { Requester, RequestOptions } from './requester.ts';
import type { WorkOptions } from './work/claiming.ts';
import type { RunHandler } from './work/run-holder.ts';
import {
  type DeliveryHandler,
  type DeliveryOptions,
  takeTurn,
  type TurnOptions,
  workDeliveries,
  workRuns,
} from './work/workers.ts';

const PAGE_COUNT_MAX = 1_000;

export class ToolplaneClient {
  constructor(
    private readonly requester: Requester,
    private readonly files: Files,
  ) {}

  /** Every tool that this caller may use, sorted by name. `strict` asks for OpenAI's strict form. */
  async listTools(
    context: Context,
    options: Traced & { strict?: boolean } = {},
  ): Promise<ListedTool[]> {
    const tools: ListedTool[] = [];
    let page_token = '';
    for (let count = 0; count < PAGE_COUNT_MAX; count += 1) {
      const request = { context, page_token, strict: options.strict };
      const page = await this.repeatable(Tools.list, request, options);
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

  /** Answers a call that is `awaiting_input`, then waits for it. It is retried only with an `input_id`. */
  answerCall(callId: string, answer: Answer, options: Traced = {}): Promise<CallResult> {
    const request = { ...answer, call_id: callId, wait_ms: this.requester.settings.waitMs };
    return this.request(Calls.answer, request, { ...options, retry: Boolean(answer.input_id) });
  }

  cancelCall(callId: string, options: Traced = {}): Promise<CallResult> {
    return this.repeatable(Calls.cancel, { call_id: callId }, options);
  }

  /** Creates or replaces a file in this caller's workspace. */
  upload(
    path: string,
    content: FileContent,
    context: Context,
    options: Traced = {},
  ): Promise<UploadedFile> {
    return this.files.upload(path, content, context, options);
  }

  download(path: string, context: Context, options: Traced = {}): Promise<Uint8Array<ArrayBuffer>> {
    return this.files.download(path, context, options);
  }

  /** A result's text with its images, for a model that can see. */
  async view(result: CallResult, context: Context, options: Traced = {}): Promise<View> {
    const view = await viewOf(result, (path) => this.download(path, context, options));
    options.signal?.throwIfAborted();
    return view;
  }

  /** The files for the agent's prompt. */
  async promptFiles(context: Context, options: Traced = {}): Promise<PromptFile[]> {
    return (await this.repeatable(Prompt.get, { context }, options)).files;
  }

  /** The states that this caller's files can be put back to, newest first. */
  async listCheckpoints(context: Context, options: Traced = {}): Promise<WorkspaceCheckpoint[]> {
    const checkpoints: WorkspaceCheckpoint[] = [];
    let page_token = '';
    do {
      const page = await this.repeatable(Workspace.checkpoints, { context, page_token }, options);
      checkpoints.push(...page.items);
      page_token = page.next_page_token;
    } while (page_token);
    return checkpoints;
  }

  /** Puts this caller's files back as they were before a call. Its own `call_id` undoes that. */
  async restore(
    beforeCallId: string,
    context: Context,
    options: Traced & { dryRun?: boolean } = {},
  ): Promise<Restoration> {
    const request = {
      context,
      before_call_id: beforeCallId,
      dry_run: options.dryRun,
      call_id: crypto.randomUUID(),
    };
    for (;;) {
      const restoration = await this.repeatable(Workspace.restore, request, options);
      if (restoration.state === 'finished') return restoration;
    }
  }

  /** Adds to a session's transcript. It is retried only when it has an `append_id`. */
  appendSession(
    request: Sparse<AppendSessionRequest>,
    options: Traced = {},
  ): Promise<AppendedSession> {
    return this.request(Sessions.append, request, {
      ...options,
      retry: Boolean(request.append_id),
    });
  }

  /** Claims runs, keeps their leases and reports their outcomes, until `signal` aborts. */
  workRuns(handler: RunHandler, options: WorkOptions = {}): Promise<void> {
    return workRuns(this.requester, handler, options);
  }

  /** Does a turn of the loop's own as a run, once its session is free. Aborting cancels it. */
  takeTurn(context: Context, handler: RunHandler, options: TurnOptions = {}): Promise<string> {
    return takeTurn(this.requester, context, handler, options);
  }

  /** Claims and acknowledges messages for chats, until `signal` aborts. */
  workDeliveries(handler: DeliveryHandler, options: DeliveryOptions = {}): Promise<void> {
    return workDeliveries(this.requester, handler, options);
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
