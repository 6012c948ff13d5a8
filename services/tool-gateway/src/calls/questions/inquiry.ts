import { randomUUID } from 'node:crypto';
import { isJsonObject, type JsonObject, type McpAnswerNotice, type Question } from '#contracts';
import type { Scrubber } from '#scrubber';
import type { Reporter } from '#tool-kit';

export const ELICITATION = 'elicitation/create';

/** One entry of a question's `requests`. */
export interface InputRequest {
  method: string;
  params?: JsonObject;
}

export const requestsOf = ({ requests }: Pick<Question, 'requests'>): [string, InputRequest][] =>
  Object.entries(requests as Record<string, InputRequest>);

interface Asker extends Pick<Reporter, 'audit'> {
  readonly scrubber: Scrubber;
  readonly call: { invocation: { deadlineMs: number } };
}

/** The questions of one running call. Each is journalled, and so is its answer, before it has effect. */
export class Inquiry {
  /** What the tool waits for. */
  open?: Question;
  /** What the database has, and so what any replica would take an answer to. */
  saved?: Question;
  private take?: (answer: McpAnswerNotice) => void;
  private next?: { shown: Promise<undefined>; show(): void };

  constructor(private readonly asker: Asker) {}

  /** The question that callers are told of. */
  get shown(): Question | undefined {
    return this.saved === this.open ? this.open : undefined;
  }

  async ask(requests: JsonObject, withdrawn: AbortSignal): Promise<JsonObject> {
    const { scrubber, call, audit } = this.asker;
    const question = questionOf(scrubbed(requests, scrubber), call.invocation.deadlineMs);
    const { input_id } = question;
    const methods = requestsOf(question).map(([, { method }]) => method);
    await audit('input_requested', { input_id, methods });
    withdrawn.throwIfAborted();
    try {
      const { responses, by } = await new Promise<McpAnswerNotice>((resolve, reject) => {
        withdrawn.addEventListener('abort', () => reject(withdrawn.reason));
        this.open = question;
        this.take = resolve;
      });
      const actions = Object.values(responses).flatMap((it) => (it as JsonObject).action ?? []);
      await audit('input_answered', { input_id, by, actions });
      return responses;
    } finally {
      if (this.open === question) this.open = undefined;
    }
  }

  /** The first answer stands. */
  hear(answer: McpAnswerNotice): void {
    if (answer.input_id === this.open?.input_id) this.take?.(answer);
  }

  markSaved(question: Question | undefined): void {
    this.saved = question;
    if (!this.shown) return;
    this.next?.show();
    this.next = undefined;
  }

  /** Resolves when a new question is shown. */
  untilShown(): Promise<undefined> {
    if (!this.next) {
      let show = (): void => undefined;
      const shown = new Promise<undefined>((resolve) => (show = () => resolve(undefined)));
      this.next = { shown, show };
    }
    return this.next.shown;
  }
}

function questionOf(requests: JsonObject, deadlineMs: number): Question {
  const [, first] = requestsOf({ requests }).find(([, it]) => it.method === ELICITATION) ?? [];
  const { message, requestedSchema, url } = first?.params ?? {};
  return {
    input_id: randomUUID(),
    message: typeof message === 'string' ? message : '',
    ...(isJsonObject(requestedSchema) && { schema: requestedSchema }),
    ...(typeof url === 'string' && { url }),
    requests,
    expires_at: new Date(deadlineMs).toISOString(),
  };
}

/** Text by text: as data, the schema of a field named `password` would be blanked, type and all. */
const scrubbed = (requests: JsonObject, scrubber: Scrubber): JsonObject =>
  JSON.parse(JSON.stringify(requests), (_key, value: unknown) =>
    typeof value === 'string' ? scrubber.text(value).text : value,
  ) as JsonObject;
