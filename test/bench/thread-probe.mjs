// Loaded into a process with --expose-gc. Each message starts a measurement and gets the last one.
import fs from 'node:fs';
import { isMainThread } from 'node:worker_threads';

/** Time on the processor, so that other programs on the machine do not count. Linux only. */
const busyMs = () => parseInt(fs.readFileSync('/proc/thread-self/schedstat', 'utf8')) / 1e6;
const statusBytes = (name) =>
  1024 * new RegExp(`${name}:\\s*(\\d+)`).exec(fs.readFileSync('/proc/self/status', 'utf8'))[1];
function allocatedBytes() {
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

function startMeasuring() {
  globalThis.gc();
  globalThis.gc();
  fs.writeFileSync('/proc/self/clear_refs', '5');
  const before = { resident: statusBytes('VmRSS'), allocated: allocatedBytes() };
  const most = { heldMs: 0, allocated: 0 };
  let lastMs = busyMs();
  const timer = setInterval(() => {
    most.heldMs = Math.max(most.heldMs, busyMs() - lastMs);
    most.allocated = Math.max(most.allocated, allocatedBytes() - before.allocated);
    lastMs = busyMs();
  }, 2).unref();
  return () => {
    clearInterval(timer);
    return { ...most, resident: statusBytes('VmHWM') - before.resident };
  };
}

if (isMainThread && process.send) {
  let finish = () => ({});
  process.on('message', () => {
    const measured = finish();
    finish = startMeasuring();
    process.send(measured);
  });
  process.channel.unref();
}
