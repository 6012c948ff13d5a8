import type { Exchange } from '#contracts';
import type { Reporter } from './invocation.ts';

/** Takes each state's question, and asks it once. One that the host no longer has is withdrawn. */
export function questionRelay(
  reporter: Pick<Reporter, 'ask'>,
  sendAnswer: (answer: Exchange) => Promise<unknown>,
): (question?: Exchange) => void {
  let open: { number: number; withdrawal: AbortController } | undefined;
  return (question) => {
    if (question?.number === open?.number) return;
    open?.withdrawal.abort();
    open = undefined;
    if (!question) return;
    const { number, entries: requests } = question;
    const asked = (open = { number, withdrawal: new AbortController() });
    reporter
      .ask(requests, asked.withdrawal.signal)
      .then((entries) => sendAnswer({ number, entries }))
      // If the host still waits, its next state asks again.
      .catch(() => {
        if (open === asked) open = undefined;
      });
  };
}
