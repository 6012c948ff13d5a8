import { pause, Repeater } from '#concurrency';
import { type Allowance, keepRenewing } from '../allowance.ts';
import type { Ending, SandboxCommand } from '../sandbox.ts';
import { type Container, runScript, WORKSPACE_PATH } from './container.ts';

const MEASURE_INTERVAL_MS = 500;
/** Listing open files takes a process, which is too dear twice a second for a server's whole life. */
const EAGER_MEASURES = 20;
const LATER_LISTING_EVERY = 10;
const BLOCK_BYTES = 512;
/** The workspace's device, then the links, device, number and blocks of each open file. */
const LIST_OPEN_FILES = `
  { stat -c %d ${WORKSPACE_PATH}; stat -L -c '%h %d %i %b' /proc/[0-9]*/fd/*; } 2>/dev/null |
  head -c 1000000`;

async function unnamedBytesIn(container: Container): Promise<number> {
  const [device, ...lines] = (await runScript(container, LIST_OPEN_FILES)).split('\n');
  const files = lines.map((line) => line.split(' '));
  const unnamed = files.filter(([links, on]) => links === '0' && on === device);
  const blocks = new Map(unnamed.map(([, , inode, count]) => [inode, Number(count) || 0]));
  return [...blocks.values()].reduce((sum, count) => sum + count * BLOCK_BYTES, 0);
}

/** Resolves with the limit that a measured container has passed, or with nothing once `signal` aborts. */
export async function awaitExcess(
  container: Container,
  { memoryMbMax = Infinity, processCountMax = Infinity }: SandboxCommand,
  signal: AbortSignal,
): Promise<Ending | undefined> {
  while (container.measure) {
    await pause(MEASURE_INTERVAL_MS, signal);
    if (signal.aborted) break;
    const held = await container.measure().catch(() => undefined);
    if (held && held.processCount > processCountMax) return 'processes';
    if (held && held.memoryBytes > memoryMbMax * 1024 ** 2) return 'memory';
  }
  return undefined;
}

/** Tells the allowance what the container holds, until `signal` aborts. A short command costs nothing. */
export function watchContainer(
  container: Container,
  allowance: Allowance,
  signal: AbortSignal,
): Promise<void> {
  let count = 0;
  const measurer = new Repeater('Measuring a container', MEASURE_INTERVAL_MS, async () => {
    allowance.note({ container: container.name, memoryBytes: await container.memoryBytes() });
    count += 1;
    if (count > EAGER_MEASURES && count % LATER_LISTING_EVERY !== 0) return;
    allowance.note({ unnamedBytes: await unnamedBytesIn(container) });
    await allowance.renew();
  });
  const measure = (): void => {
    count = 0;
    measurer.start();
    measurer.wake();
  };
  const first = setTimeout(measure, MEASURE_INTERVAL_MS);
  return keepRenewing(allowance, signal, measure).finally(() => {
    clearTimeout(first);
    void measurer.stop();
  });
}
