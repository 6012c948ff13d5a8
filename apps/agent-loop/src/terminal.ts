import { createInterface } from 'node:readline';

/** Asks for lines until input ends. Ctrl-C cancels the answer under way, or else ends the chat. */
export async function chat(
  respond: (line: string, signal: AbortSignal) => Promise<void>,
  stop: AbortSignal,
): Promise<void> {
  const { stdin: input, stdout: output } = process;
  const lines = createInterface({ input, output, prompt: input.isTTY ? '> ' : '', signal: stop });
  let answering: AbortController | undefined;
  let isOpen = true;
  lines.on('close', () => (isOpen = false));
  lines.on('SIGINT', () => (answering ? answering.abort() : lines.close()));
  stop.addEventListener('abort', () => answering?.abort());
  lines.prompt();
  for await (const line of lines) {
    if (stop.aborted) return;
    answering = new AbortController();
    if (line.trim()) await respond(line, answering.signal);
    answering = undefined;
    if (isOpen) lines.prompt();
  }
}
