import { spawn } from 'node:child_process';
import { once } from 'node:events';

const FORWARDED_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Runs a program on this terminal and resolves to its exit status. A signal ends both of us. */
export async function run(program, args, options = {}) {
  const child = spawn(program, args, { stdio: 'inherit', ...options });
  let received;
  const forward = (signal) => child.kill((received = signal));
  for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
  try {
    const [status] = await once(child, 'exit');
    return status ?? 1;
  } finally {
    for (const signal of FORWARDED_SIGNALS) process.off(signal, forward);
    if (received) process.kill(process.pid, received);
  }
}

/** Runs a script with this Node, and throws if it fails. */
export async function runNode(script, args = [], options = {}) {
  const status = await run(process.execPath, [script, ...args], options);
  if (status !== 0) throw new Error(`${script} failed with status ${status}.`);
}
