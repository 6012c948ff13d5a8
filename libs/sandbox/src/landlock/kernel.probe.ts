import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { messageOf, ok, refuse, type Result } from '#contracts';
import { requestLaunch } from '../launcher/launcher.process.ts';

const PROBE_TIMEOUT_MS = 10_000;
const ABI_REFER = 2;
const ABI_SCOPES = 6;

interface Kernel {
  abi: number;
  brokered: boolean;
}

function gapsOf({ abi, brokered }: Kernel): string[] {
  const gaps: string[] = [];
  if (abi < ABI_REFER) {
    gaps.push('Before Linux 5.19, a command cannot rename a file into another folder.');
  }
  if (abi < ABI_SCOPES) {
    gaps.push('Before Linux 6.12, a command can signal other processes of the same user.');
  }
  if (!brokered) {
    gaps.push(
      'Another program holds the seccomp listener, so a command can change the mode and times ' +
        "of the same user's files outside its workspace.",
    );
  }
  return gaps;
}

/** Asks the launcher what this kernel can enforce. */
export async function probeKernel(launcher: string, flags: string[]): Promise<Result<string[]>> {
  try {
    const launched = requestLaunch(launcher, [...flags, '--probe']);
    const { child } = launched;
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    const [facts] = await Promise.all([text(child.stdout), once(child, 'close', { signal })]);
    if (child.exitCode === 0) return ok(gapsOf(JSON.parse(facts) as Kernel));
    const cause = launched.error ?? `ended with ${child.signalCode ?? child.exitCode}`;
    return refuse('unavailable', `The launcher ${cause}.`);
  } catch (error) {
    return refuse('unavailable', `The launcher does not run: ${messageOf(error)}.`);
  }
}
