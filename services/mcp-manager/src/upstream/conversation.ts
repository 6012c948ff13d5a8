import {
  INTERNAL_ERROR,
  isSpecType,
  ProtocolError,
  MissingRequiredClientCapabilityError,
  SdkError,
  SdkErrorCode,
} from '@modelcontextprotocol/client';
import { capabilityFor, Fault, type JsonObject, type LogMessage } from '#contracts';
import { encodedBytes } from '#tool-kit';

const QUESTION_COUNT_MAX = 50;
const QUESTION_BYTES_MAX = 256 * 1024;

/** Whoever a server's questions and log messages are for, during one call. */
export interface Counterpart {
  /** The same for all calls of one user with one agent. */
  workspace: string;
  /** As `capabilityFor` names them. */
  canAnswer: readonly string[];
  ask(requests: JsonObject, withdrawn: AbortSignal): Promise<JsonObject>;
  onLog(message: LogMessage): void;
  /** A request that nobody was asked, and why. */
  onDeclined(reason: string): void;
}

/** One call under way. Its server may be silent for only so long, unless it waits for a person. */
export class Conversation {
  readonly startedAtMs = performance.now();
  isAsking = false;
  private readonly ending = new AbortController();
  private readonly silence: NodeJS.Timeout;
  private readonly stop = (): void => this.ending.abort(this.cancellation.reason);
  private questionCount = 0;

  constructor(
    readonly counterpart: Counterpart,
    private readonly cancellation: AbortSignal,
    timeoutMs: number,
    mayBeAsking: () => boolean,
  ) {
    cancellation.throwIfAborted();
    cancellation.addEventListener('abort', this.stop);
    this.silence = setTimeout(() => {
      if (this.isAsking || mayBeAsking()) return this.noteLife();
      this.ending.abort(new SdkError(SdkErrorCode.RequestTimeout, 'Request timed out'));
    }, timeoutMs).unref();
  }

  get signal(): AbortSignal {
    return this.ending.signal;
  }

  noteLife(): void {
    this.silence.refresh();
  }

  /** Throws for requests that are malformed, or that the caller cannot answer or turns down. */
  async ask(requests: JsonObject, withdrawn?: AbortSignal): Promise<JsonObject> {
    this.vet(requests);
    this.isAsking = true;
    try {
      const signal = withdrawn ? AbortSignal.any([withdrawn, this.signal]) : this.signal;
      const responses = await this.counterpart.ask(requests, signal);
      for (const [key, request] of Object.entries(requests)) {
        const { method } = request as JsonObject;
        if (method === 'elicitation/create' || !('action' in (responses[key] as object))) continue;
        throw new Fault('tool_failed', `The client declined the server's ${String(method)}.`);
      }
      return responses;
    } finally {
      this.isAsking = false;
      this.noteLife();
    }
  }

  end(): void {
    clearTimeout(this.silence);
    this.cancellation.removeEventListener('abort', this.stop);
    if (this.isAsking) this.ending.abort(new Fault('cancelled', 'The call has ended.'));
  }

  private vet(requests: JsonObject): void {
    this.questionCount += 1;
    if (this.questionCount > QUESTION_COUNT_MAX) {
      throw new ProtocolError(INTERNAL_ERROR, `it asked more than ${QUESTION_COUNT_MAX} questions`);
    }
    if (encodedBytes(requests) > QUESTION_BYTES_MAX) {
      throw new ProtocolError(
        INTERNAL_ERROR,
        `its question has more than ${QUESTION_BYTES_MAX} bytes`,
      );
    }
    for (const request of Object.values(requests)) {
      if (!isInputRequest(request))
        throw new ProtocolError(INTERNAL_ERROR, 'it asked a question that MCP does not define');
      const needed = capabilityFor(request as JsonObject);
      if (this.counterpart.canAnswer.includes(needed)) continue;
      const [name = '', mode] = needed.split('.');
      throw new MissingRequiredClientCapabilityError(
        { requiredCapabilities: { [name]: mode ? { [mode]: {} } : {} } },
        `it asked for ${needed}, which this caller does not offer`,
      );
    }
  }
}

const isInputRequest = (request: unknown): boolean =>
  isSpecType.ElicitRequest(request) ||
  isSpecType.CreateMessageRequest(request) ||
  isSpecType.ListRootsRequest(request);
