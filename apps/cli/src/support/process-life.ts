import { Scrubber } from '#scrubber';
import { log, startTelemetry, type Telemetry } from '#telemetry';

/** Under npm, one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 1_000;

/** Resolves at the first signal to stop. A later one ends the process at once. */
export function stopRequested(): Promise<void> {
  let firstAtMs: number | undefined;
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.on(signal, () => {
        firstAtMs ??= Date.now();
        if (Date.now() - firstAtMs > ECHO_MS) process.exit(1);
        resolve();
      });
    }
  });
}

export function observeProcess(serviceName: string): Promise<Telemetry> {
  // A forgotten promise is a bug, but not one worth every other tenant's calls.
  process.on('unhandledRejection', (error) => log.error({ error }, 'A rejection was not handled'));
  const scrubber = new Scrubber();
  return startTelemetry(
    serviceName,
    (line) => `${JSON.stringify(scrubber.json(JSON.parse(line)).value)}\n`,
  );
}
