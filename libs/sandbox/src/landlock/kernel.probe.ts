import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { messageOf, ok, refuse, type Result } from '#contracts';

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

const textOf = async (stream: unknown): Promise<string> =>
  stream instanceof Readable ? text(stream) : '';

/** Asks the launcher what this kernel can enforce. */
export async function probeKernel(launcher: string, flags: string[]): Promise<Result<string[]>> {
  try {
    const child = spawn(launcher, [...flags, '--probe'], {
      env: {},
      stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
      timeout: PROBE_TIMEOUT_MS,
    });
    const streams = [textOf(child.stdout), textOf(child.stdio[3])] as const;
    const [facts, report] = await Promise.all([...streams, once(child, 'close')]);
    if (child.exitCode === 0) return ok(gapsOf(JSON.parse(facts) as Kernel));
    const cause = report.trim().replace(/^error /, '') || `ended with ${child.signalCode}`;
    return refuse('unavailable', `The launcher ${cause}.`);
  } catch (error) {
    return refuse('unavailable', `The launcher does not run: ${messageOf(error)}.`);
  }
}
