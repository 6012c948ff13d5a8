import type { RequestId } from '@modelcontextprotocol/server';

const LINGER_MS = 5_000;

export type RequestKey = [scope: string, sessionId: string, requestId: RequestId];

/**
 * Before 2026, a cancel is a request of its own, which may reach any replica. So it is told to all
 * of them, and the one that holds the call acts on it.
 */
export class Cancellations {
  private readonly expected = new Map<string, () => void>();

  constructor(private readonly tellReplicas: (key: string) => void) {}

  /** Returns the function that stops expecting it: at once, or after a short while. */
  expect(request: RequestKey, cancel: () => void): (lingers: boolean) => void {
    const key = JSON.stringify(request);
    this.expected.set(key, cancel);
    const forget = (): void => {
      if (this.expected.get(key) === cancel) this.expected.delete(key);
    };
    return (lingers) => (lingers ? void setTimeout(forget, LINGER_MS).unref() : forget());
  }

  request(request: RequestKey): void {
    const key = JSON.stringify(request);
    if (this.expected.has(key)) this.hear(key);
    else this.tellReplicas(key);
  }

  hear(key: string): void {
    this.expected.get(key)?.();
  }
}
