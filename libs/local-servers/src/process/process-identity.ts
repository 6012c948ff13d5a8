import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import { runProgram } from './run-program.ts';

const START_TIME_FIELD = 19;

async function describeStart(pid: number): Promise<{ state: string; startedAt: string }> {
  if (process.platform !== 'linux') {
    const env = { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC' };
    const line = await runProgram('ps', ['-o', 'state=,lstart=', '-p', String(pid)], { env });
    const [state = '', ...date] = line.trim().split(/\s+/);
    return { state, startedAt: date.join(' ') };
  }
  const stat = await fs.readFile(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const boot = await fs.readFile('/proc/sys/kernel/random/boot_id', 'utf8').catch(() => '');
  return { state: fields[0] ?? '', startedAt: `${boot} ${fields[START_TIME_FIELD]}` };
}

/**
 * Names a living process as `<pid>-<digest of its start time>`. A later process that is given the
 * same pid has another identity. Undefined when the process has ended.
 */
export async function identityOf(pid: number): Promise<string | undefined> {
  const start = await describeStart(pid).catch(() => undefined);
  if (start === undefined || start.state.startsWith('Z')) return undefined;
  return `${pid}-${createHash('sha256').update(start.startedAt).digest('hex').slice(0, 16)}`;
}

/** Whether a signal or a debugger holds the process still. */
export async function isPaused(pid: number): Promise<boolean> {
  const start = await describeStart(pid).catch(() => undefined);
  return /^t/i.test(start?.state ?? '');
}

export function pidOf(identity: string): number {
  return Number.parseInt(identity, 10);
}

export async function isAlive(identity: string): Promise<boolean> {
  return (await identityOf(pidOf(identity))) === identity;
}
