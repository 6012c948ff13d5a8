import { Worker } from 'node:worker_threads';

const LOOK_INTERVAL_MS = 500;
const WATCH = `setInterval(() => {
  if (process.ppid !== require('node:worker_threads').workerData) process.kill(process.pid, 'SIGKILL');
}, ${LOOK_INTERVAL_MS});`;

/**
 * Ends this process once its parent, which keeps its time limit, has been killed. It takes a
 * thread, since a conversion may never return to the event loop.
 */
export function endWithParent(): void {
  new Worker(WATCH, { eval: true, workerData: process.ppid, execArgv: [] }).unref();
}
