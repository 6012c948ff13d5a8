import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Bus } from '#bus';
import { answerableBy, type JsonObject, McpNotices } from '#contracts';

const LEVEL_COUNT_MAX = 10_000;

/** The id is never stored. It tells a client's request ids from another's, and what it can answer. */
export const newSessionId = (capabilities: unknown): string =>
  [randomUUID(), ...answerableBy(capabilities)].join('+');

/** Roots are asked for only since 2026, as part of a call. */
export const answerableIn = (sessionId = ''): string[] =>
  sessionId.split('+').filter((entry) => /^(elicitation|sampling)(\.[a-z]+)?$/.test(entry));

/** Before 2026, a client's responses and its log level are requests of their own, to any replica. */
export class OlderSessions {
  private readonly levels = new LRUCache<string, string>({ max: LEVEL_COUNT_MAX });
  private readonly expected = new Map<string, (result?: JsonObject) => void>();

  constructor(private readonly bus: Bus) {}

  /** Returns the function that stops listening. */
  listen(): () => void {
    const stops = [
      this.bus.listen(McpNotices.noteLogLevel, ({ key, level }) => this.levels.set(key, level)),
      this.bus.listen(McpNotices.noteResponse, ({ key, result }) =>
        this.expected.get(key)?.(result),
      ),
    ];
    return () => stops.forEach((stop) => stop());
  }

  levelOf(scope: string, sessionId = ''): string | undefined {
    return this.levels.get(`${scope} ${sessionId}`);
  }

  setLevel(scope: string, sessionId: string, level: string): void {
    const key = `${scope} ${sessionId}`;
    this.levels.set(key, level);
    this.bus.notify(McpNotices.noteLogLevel, { key, level });
  }

  /** Returns the function that stops expecting it. `hear` gets nothing if the client sent an error. */
  expect(scope: string, requestId: string, hear: (result?: JsonObject) => void): () => void {
    const key = `${scope} ${requestId}`;
    this.expected.set(key, hear);
    return () => void this.expected.delete(key);
  }

  respond(scope: string, requestId: string, result?: JsonObject): void {
    const key = `${scope} ${requestId}`;
    const hear = this.expected.get(key);
    if (hear) hear(result);
    else this.bus.notify(McpNotices.noteResponse, { key, result });
  }
}
