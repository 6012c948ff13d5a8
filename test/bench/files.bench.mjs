// Usage: node test/bench/files.bench.mjs
// The file tools without a gateway: a small file, a 1 GB file and a folder of 100,000 entries.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { makeSnapshot } from '../../dist/libs/config/src/index.js';
import { filePack } from '../../dist/libs/file-tools/src/index.js';
import { Scrubber } from '../../dist/libs/scrubber/src/index.js';
import { bindPack, workspaceOf } from '../../dist/libs/tool-kit/src/index.js';
import { directDisk, pooledDisk, volumeAt } from '../../dist/libs/workspace/src/disk.js';

const IN_FLIGHT = 64;
const READS = 500;

const volume = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-bench-'));
const snapshot = makeSnapshot({ config: { agents: { agent: {} } } });
const runner = bindPack(filePack, { scrubberOf: () => new Scrubber() });
const caller = { tenant: snapshot.tenant, context: { agent_id: 'agent' } };
const { signal } = new AbortController();
const workspace = () => workspaceOf(volume, snapshot, 'agent', 'user');
const call = (name, args) =>
  runner.run({ name }, args, { caller, snapshot, signal, workspace: workspace() });

async function microsecondsOfCpu(disk) {
  volumeAt(volume).disk = disk;
  const start = process.cpuUsage();
  const reader = async () => {
    for (let read = 0; read < READS; read += 1) await call('read_file', { path: 'small.txt' });
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, reader));
  const { user, system } = process.cpuUsage(start);
  return ((user + system) / (IN_FLIGHT * READS)).toFixed(1);
}

async function report(label, name, args) {
  const [start, before] = [performance.now(), process.memoryUsage.rss()];
  let peak = before;
  const watcher = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 10);
  await call(name, args);
  clearInterval(watcher);
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  console.log(`${label}: ${seconds} s, ${Math.round((peak - before) / 1e6)} MB more memory`);
}

try {
  await workspace().write('small.txt', 'A line of ordinary text.\n'.repeat(8));
  await microsecondsOfCpu(directDisk);
  const [pooled, direct] = [
    await microsecondsOfCpu(pooledDisk),
    await microsecondsOfCpu(directDisk),
  ];
  console.log(
    `A small file: ${direct} µs of CPU with direct calls, ${pooled} µs through the thread pool`,
  );

  await workspace().write(
    'large.txt',
    (async function* () {
      const megabyte = Buffer.alloc(1e6, `${'word '.repeat(19)}end.\n`);
      for (let count = 0; count < 1000; count += 1) yield megabyte;
    })(),
  );
  await report('The last page of 1 GB', 'read_file', { path: 'large.txt', offset: 9_999_900 });

  fs.mkdirSync(`${workspace().root}/many`);
  for (let index = 0; index < 100_000; index += 1)
    fs.writeFileSync(`${workspace().root}/many/${index}`, '');
  await report('The first page of 100,000 entries', 'list_files', { path: 'many' });
  await report('The last page', 'list_files', { path: 'many', offset: 99_000 });
} finally {
  fs.rmSync(volume, { recursive: true });
}
