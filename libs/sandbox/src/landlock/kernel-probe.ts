import { text } from 'node:stream/consumers';
import { messageOf, ok, refuse, type Result } from '#contracts';
import { requestLaunch } from '../launcher/launcher-pool.ts';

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
  if (abi < ABI_SCOPES && !brokered) {
    gaps.push(
      'Another program holds the seccomp listener, so before Linux 6.12 a command can signal ' +
        'nothing but its own process group as a whole.',
    );
  }
  if (!brokered) {
    gaps.push(
      'Another program holds the seccomp listener, so a command can change the mode and times ' +
        "of the same user's files outside its workspace. It has no network, loopback, " +
        'file watches or /tmp, and credentialed CLIs fail.',
    );
  }
  return gaps;
}

/** Asks the launcher what this kernel can enforce. */
export async function probeKernel(launcher: string, flags: string[]): Promise<Result<string[]>> {
  try {
    const launched = requestLaunch(launcher, [...flags, '--probe']);
    const timer = setTimeout(() => launched.kill(), PROBE_TIMEOUT_MS).unref();
    const [facts, exitCode] = await Promise.all([
      text(launched.stdout).catch(() => ''),
      launched.exited,
    ]);
    clearTimeout(timer);
    if (exitCode === 0) return ok(gapsOf(JSON.parse(facts) as Kernel));
    const cause = launched.error ?? `ended with ${exitCode}`;
    return refuse('unavailable', `The launcher ${cause}.`);
  } catch (error) {
    return refuse('unavailable', `The launcher does not run: ${messageOf(error)}.`);
  }
}
