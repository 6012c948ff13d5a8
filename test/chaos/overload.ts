import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { groupBy } from './checks/tally.ts';
import type { Cluster } from './cluster.ts';
import { untilQuiet } from './evidence.ts';

const BURST_MS = 3_000;
const MEASURE_MS = 1_500;
const TICK_MS = 10;
const MEMORY_TICK_MS = 500;
const REPLY_MS_MAX = 90_000;

interface Work {
  tenant: string;
  tool: string;
  args?: object;
}

export interface Timed {
  code: string;
  ms: number;
}

let sent = 0;

/** One call with an id of its own, as the client sends it, and no second try. */
export async function timed(cluster: Cluster, { tenant, ...call }: Work): Promise<Timed> {
  const startedAtMs = performance.now();
  const body = { ...call, call_id: `flood-${sent++}`, context: { agent_id: 'main' } };
  const { error } = await cluster.ask(tenant, 'tools.call', body, REPLY_MS_MAX);
  return { code: error?.code ?? 'ok', ms: performance.now() - startedAtMs };
}

/** Calls that succeed in a second. */
async function capacityFor(cluster: Cluster, work: Work, inFlight: number) {
  const startedAtMs = performance.now();
  let done = 0;
  const caller = async () => {
    while (performance.now() < startedAtMs + MEASURE_MS)
      if ((await timed(cluster, work)).code === 'ok') done += 1;
  };
  await Promise.all(Array.from({ length: inFlight }, caller));
  return Math.round((done * 1_000) / (performance.now() - startedAtMs));
}

/** Sends by the clock, however slowly the answers come. Pings show what the sender itself adds. */
async function burst(cluster: Cluster, work: Work, rate: number) {
  const calls: Promise<Timed>[] = [];
  const pings: Promise<number>[] = [];
  const startedAtMs = performance.now();
  for (let elapsedMs = 0; elapsedMs < BURST_MS; await sleep(TICK_MS)) {
    elapsedMs = Math.min(performance.now() - startedAtMs, BURST_MS);
    pings.push(cluster.ping());
    while (calls.length < (elapsedMs * rate) / 1_000) calls.push(timed(cluster, work));
  }
  const results = await Promise.all(calls);
  const lastAnswerMs = Math.round(performance.now() - startedAtMs);
  return { results, pings: await Promise.all(pings), lastAnswerMs };
}

async function largestGatewayMb({ gateways }: Cluster) {
  const pids = gateways.map(({ pid }) => pid).join();
  const { stdout } = await promisify(execFile)('ps', ['-o', 'rss=', '-p', pids]);
  return Math.round(Math.max(...stdout.trim().split(/\s+/).map(Number)) / 1024);
}

function spreadOf(times: number[]) {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  const at = (share: number) => sorted[Math.floor((sorted.length - 1) * share)];
  return `median ${at(0.5)} ms, p99 ${at(0.99)} ms`;
}

/** The proxies share this process with the caller, and would be what is measured. */
export async function bypassProxies(cluster: Cluster) {
  const onPath = cluster.members.filter(({ service }) => /gateway|exec/.test(service));
  await Promise.all(onPath.map((member) => member.end('SIGTERM')));
  await Promise.all(onPath.map((member) => member.start(cluster.env)));
}

/** Offers ten times the measured capacity for a moment, and says what came of it. */
export async function measureOverload(cluster: Cluster, work: Work, inFlight: number) {
  // The first calls only warm the processes up.
  await capacityFor(cluster, work, inFlight);
  const capacity = await capacityFor(cluster, work, inFlight);
  await untilQuiet(cluster);
  await sleep(BURST_MS);
  const sizes = [largestGatewayMb(cluster)];
  await sizes[0];
  const watching = setInterval(() => sizes.push(largestGatewayMb(cluster)), MEMORY_TICK_MS);
  const { results, pings, lastAnswerMs } = await burst(cluster, work, capacity * 10);
  clearInterval(watching);
  const megabytes = await Promise.all(sizes);
  await untilQuiet(cluster);
  await sleep(BURST_MS);
  const report = [
    `${work.tool} from ${work.tenant}: ten times ${capacity} calls a second, for ${BURST_MS} ms`,
    ...[...groupBy(results, ({ code }) => code)].map(
      ([code, group]) => `${group.length} ${code}: ${spreadOf(group.map(({ ms }) => ms))}`,
    ),
    `a ping to NATS meanwhile: ${spreadOf(pings)}`,
    `the last answer came after ${lastAnswerMs} ms`,
    `the larger gateway held ${megabytes[0]} MB before, and ${Math.max(...megabytes)} MB at most`,
    `afterwards: ${await capacityFor(cluster, work, inFlight)} calls a second`,
  ];
  return { results, report: report.join('\n  ') };
}
