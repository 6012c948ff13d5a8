import type { CommandOutcome, Sandbox, SandboxCommand } from '#sandbox';
import type { ToolContext } from '#tool-kit';

/** Each is twice as long as the last, so that a short process passes a budget by little. */
const FIRST_INSTALMENT_MS = 1_000;
const INSTALMENT_MS_MAX = 30_000;

export interface MeteredCommand extends SandboxCommand {
  /** For one that outlives its call, and so its reservation: hears that a budget has run out. */
  onSpent?: (cause: string) => void;
  /** Hears of processor time as it is used, where the backend measures that. */
  onCpu?: (usedMs: number) => void;
}

/** A command reports at its end, and one with `onSpent` also as it goes. */
export async function runMetered(
  sandbox: Sandbox,
  meter: ToolContext['meter'] | undefined,
  command: MeteredCommand,
): Promise<CommandOutcome> {
  const reported = { cpuMs: 0, wallMs: 0 };
  let measuredCpuMs = 0;
  let timer: NodeJS.Timeout | undefined;
  const report = (used: typeof reported, onSpent?: MeteredCommand['onSpent']): void => {
    const cpu_ms = Math.max(used.cpuMs - reported.cpuMs, 0);
    const wall_ms = Math.max(used.wallMs - reported.wallMs, 0);
    Object.assign(reported, { cpuMs: used.cpuMs, wallMs: used.wallMs });
    meter?.({ units: { cpu_ms, wall_ms } }, onSpent);
  };
  const reportAfter = (ms: number): void => {
    timer = setTimeout(() => {
      report({ cpuMs: measuredCpuMs, wallMs: reported.wallMs + ms }, command.onSpent);
      reportAfter(Math.min(2 * ms, INSTALMENT_MS_MAX));
    }, ms);
  };
  if (command.onSpent) reportAfter(FIRST_INSTALMENT_MS);
  const measured: MeteredCommand = { ...command, onCpu: (ms) => (measuredCpuMs += ms) };
  const outcome = await sandbox.run(measured).finally(() => clearTimeout(timer));
  report(outcome);
  return outcome;
}
