import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Repeater } from '#concurrency';
import { type Allowance, keepRenewing } from '../allowance.ts';
import { WORKSPACE_PATH } from './container-plan.ts';
import type { DockerEngine } from './docker-engine.ts';

const MEASURE_INTERVAL_MS = 500;
const BLOCK_BYTES = 512;
/** The workspace's device, then the links, device, number and blocks of each open file. */
const LIST_OPEN_FILES = `
  { stat -c %d ${WORKSPACE_PATH}; stat -L -c '%h %d %i %b' /proc/[0-9]*/fd/*; } 2>/dev/null |
  head -c 1000000`;

async function unnamedBytesIn(engine: DockerEngine, container: string): Promise<number> {
  const listing = await engine.ask(async (docker) => {
    const options = { Cmd: ['/bin/sh', '-c', LIST_OPEN_FILES], AttachStdout: true };
    const stream = await (await docker.getContainer(container).exec(options)).start({});
    const output = new PassThrough();
    docker.modem.demuxStream(stream, output, output);
    stream.once('close', () => output.end());
    return text(output);
  });
  const [device, ...lines] = listing.split('\n');
  const files = lines.map((line) => line.split(' '));
  const unnamed = files.filter(([links, on]) => links === '0' && on === device);
  const blocks = new Map(unnamed.map(([, , inode, count]) => [inode, Number(count) || 0]));
  return [...blocks.values()].reduce((sum, count) => sum + count * BLOCK_BYTES, 0);
}

async function memoryBytesOf(engine: DockerEngine, container: string): Promise<number> {
  const { memory_stats } = await engine.ask((docker) =>
    docker.getContainer(container).stats({ stream: false, 'one-shot': true }),
  );
  // The first version of cgroups calls `rss` what the second calls `anon`.
  const { anon, rss, shmem = 0 } = (memory_stats.stats ?? {}) as Record<string, number | undefined>;
  return (anon ?? rss ?? 0) + shmem;
}

/** Tells the allowance what the container holds, until `signal` aborts. A short command costs nothing. */
export function watchContainer(
  engine: DockerEngine,
  container: string,
  allowance: Allowance,
  signal: AbortSignal,
): Promise<void> {
  const measurer = new Repeater('Measuring a container', MEASURE_INTERVAL_MS, async () => {
    allowance.note({ container, memoryBytes: await memoryBytesOf(engine, container) });
    allowance.note({ unnamedBytes: await unnamedBytesIn(engine, container) });
    await allowance.renew();
  });
  const measure = (): void => {
    measurer.start();
    measurer.wake();
  };
  const first = setTimeout(measure, MEASURE_INTERVAL_MS);
  return keepRenewing(allowance, signal, measure).finally(() => {
    clearTimeout(first);
    void measurer.stop();
  });
}
