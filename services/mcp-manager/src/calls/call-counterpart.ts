import { type JsonObject, type LogMessage, LOOPS_ANSWER } from '#contracts';
import { encodedBytes, type ToolContext, type ToolOutput } from '#tool-kit';
import type { Counterpart } from '../upstream/conversation.ts';

const LOG_BYTES_MAX = 16 * 1024;
const DECLINED_COUNT_MAX = 3;

/** The caller, as a server meets it during one call. */
export class CallCounterpart implements Counterpart {
  readonly canAnswer: readonly string[];
  private readonly logs: LogMessage[] = [];
  private readonly declined: string[] = [];
  private logBytes = 0;
  private lostLogCount = 0;

  constructor(
    readonly workspace: string,
    private readonly context: ToolContext,
    private readonly connection: { readonly secretValues: Iterable<string> },
  ) {
    this.canAnswer = context.caller.can_answer ?? LOOPS_ANSWER;
  }

  ask(requests: JsonObject, withdrawn: AbortSignal): Promise<JsonObject> {
    for (const value of this.connection.secretValues) this.context.scrub(value);
    return this.context.ask(requests, withdrawn);
  }

  /** A message is whole or left out, since a cut could split a secret. */
  onLog(message: LogMessage): void {
    const bytes = this.logBytes + encodedBytes(message);
    if (bytes > LOG_BYTES_MAX) this.lostLogCount += 1;
    else {
      this.logs.push(message);
      this.logBytes = bytes;
    }
  }

  onDeclined(reason: string): void {
    const isNew = !this.declined.includes(reason);
    if (isNew && this.declined.length < DECLINED_COUNT_MAX) this.declined.push(reason);
  }

  /** Adds what was said beside the result. */
  addTo(output: ToolOutput): ToolOutput {
    const { logs, declined, lostLogCount } = this;
    if (lostLogCount > 0) {
      const data = `${lostLogCount} messages were left out, past ${LOG_BYTES_MAX} bytes.`;
      logs.push({ level: 'warning', logger: 'toolplane', data });
    }
    if (logs.length === 0 && declined.length === 0) return output;
    const notes = declined.map((reason) => `[A request of the server's was declined: ${reason}]\n`);
    return { ...output, forLlm: notes.join('') + output.forLlm, ...(logs.length > 0 && { logs }) };
  }
}
