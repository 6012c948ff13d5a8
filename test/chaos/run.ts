import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '#testing';
import { Caller } from './caller.ts';
import type { Cluster } from './cluster.ts';
import { untilQuiet, type Witnesses } from './evidence.ts';
import { inflictAll, nameOf, planFaults } from './faults.ts';
import { Loops } from './loops.ts';
import type { Options } from './options.ts';
import type { Outside } from './outside.ts';
import { seeded } from './random.ts';
import type { Records } from './records.ts';
import { CUSTOMERS } from './tenants.ts';
import { startTicking, Traffic } from './traffic.ts';

const TOOLS_MS_MAX = 240_000;
const POLL_MS = 100;
const STOP_POLL_MS = 1_000;

const untilToolsCame = (cluster: Cluster) =>
  eventually(async () => {
    for (const tenant of [...CUSTOMERS, 'thrifty']) {
      const { tools } = await cluster.ask(tenant, 'tools.list', { context: { agent_id: 'main' } });
      if (!tools.some(({ name }) => name === 'mcp_bank__pay')) throw new Error('No MCP tool came.');
    }
  }, TOOLS_MS_MAX);

/**
 * Plays the traffic under the faults, and then lets the plane finish what it has begun. What goes
 * wrong on the way is noted among the troubles, so that the evidence is gathered all the same.
 */
export async function runChaos(
  cluster: Cluster,
  outside: Outside,
  options: Options,
  records?: Records,
): Promise<Witnesses> {
  const caller = new Caller(cluster);
  const scene = { cluster, caller, reads: options.reads, random: seeded(options.seed, 'traffic') };
  const loops = new Loops({ ...scene, random: seeded(options.seed, 'loops') });
  const [faults, troubles]: [string[], string[]] = [[], []];
  const note = (error: unknown) => void troubles.push(String(error));
  const traffic = new Traffic(scene, options, troubles);
  if (!cluster.disks) records?.say('No disk is filled in this run: that needs root on Linux.');
  await untilToolsCame(cluster);
  const stopTicking = await startTicking(scene);
  loops.start(note);

  const plan = planFaults(scene, options.faults, seeded(options.seed, 'faults'));
  const inflicting = inflictAll(plan, options.overlap, async (fault, index) => {
    // So that the faults are spread over all of the calls.
    traffic.callsDue = (options.calls * index) / options.faults;
    while (caller.calls.length < traffic.callsDue && !traffic.isOver) await sleep(POLL_MS);
    if (traffic.isOver) return false;
    faults.push(nameOf(fault));
    const progress = `${caller.calls.length} calls, ${traffic.waiting} scenarios under way, ${troubles.length} troubles`;
    records?.say(`fault ${index + 1}: ${nameOf(fault)}, ${fault.ms} ms (${progress})`);
    return true;
  });
  const watch = setInterval(() => records?.isToldToStop && traffic.stop(), STOP_POLL_MS).unref();
  await traffic.play(inflicting.catch((error: unknown) => (note(error), traffic.stop())));
  clearInterval(watch);
  records?.say(`The traffic has ended, after ${caller.calls.length} calls.`);
  await stopTicking().catch(note);
  await untilQuiet(cluster).catch(note);
  await loops.stop();
  return { ...scene, loops, outside, faults, troubles };
}
