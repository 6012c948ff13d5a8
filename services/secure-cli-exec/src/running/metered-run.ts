import type { CommandOutcome, Sandbox, SandboxCommand } from '#sandbox';
import type { ToolContext } from '#tool-kit';

const INSTALMENT_MS = 60_000;

/** A long command reports its wall time as it goes. Its CPU time is known only at its end. */
export async function runMetered(
  sandbox: Sandbox,
  meter: ToolContext['meter'] | undefined,
  command: SandboxCommand,
): Promise<CommandOutcome> {
  let reportedMs = 0;
  const timer = setInterval(() => {
    reportedMs += INSTALMENT_MS;
    meter?.({ units: { wall_ms: INSTALMENT_MS } });
  }, INSTALMENT_MS);
  const outcome = await sandbox.run(command).finally(() => clearInterval(timer));
  meter?.({ units: { cpu_ms: outcome.cpuMs, wall_ms: Math.max(outcome.wallMs - reportedMs, 0) } });
  return outcome;
}
