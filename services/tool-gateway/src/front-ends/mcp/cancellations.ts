import type { RequestId } from '@modelcontextprotocol/server';

const LINGER_MS = 5_000;

export type RequestKey = [scope: string, sessionId: string, requestId: RequestId];

/**
 * Before 2026, a cancel is a request of its own, which may reach any replica. So it is told to all
 * of them, and the one that holds the call acts on it.
 */
export class Cancellations {
  private readonly expected = new Map<string, (reason: string) => void>();

  constructor(private readonly tellReplicas: (key: string, reason: string) => void) {}

  /** Returns the function that stops expecting it: at once, or after a short while. */
  expect(request: RequestKey, cancel: (reason: string) => void): (lingers: boolean) => void {
    const key = JSON.stringify(request);
    this.expected.set(key, cancel);
    const forget = (): void => {
      if (this.expected.get(key) === cancel) this.expected.delete(key);
    };
    return (lingers) => (lingers ? void setTimeout(forget, LINGER_MS).unref() : forget());
  }

  request(request: RequestKey, reason: string): void {
    const key = JSON.stringify(request);
    if (this.expected.has(key)) this.hear(key, reason);
    else this.tellReplicas(key, reason);
  }

  hear(key: string, reason: string): void {
    this.expected.get(key)?.(reason);
  }
}
