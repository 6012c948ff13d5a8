import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { eventually } from '#testing';
import { Caller } from './caller.ts';
import { groupBy } from './checks/tally.ts';
import type { Cluster } from './cluster.ts';
import { type Evidence, untilQuiet, type Witnesses } from './evidence.ts';
import { inflictAll, planFaults } from './faults.ts';
import { Loops } from './loops.ts';
import type { Options } from './options.ts';
import type { Outside } from './outside.ts';
import { seeded } from './random.ts';
import { playTraffic, startTicking } from './traffic.ts';

/** Plays the traffic under the faults, and then lets the plane finish what it has begun. */
export async function runChaos(
  cluster: Cluster,
  outside: Outside,
  options: Options,
  say: (line: string) => void,
): Promise<Witnesses> {
  const caller = new Caller(cluster);
  const scene = { cluster, caller, random: seeded(options.seed, 'traffic') };
  const loops = new Loops({ ...scene, random: seeded(options.seed, 'loops') });
  await eventually(async () => {
    const { tools } = await cluster.ask('acme', 'tools.list', { context: { agent_id: 'main' } });
    if (!tools.some(({ name }) => name === 'mcp_bank__pay')) throw new Error('No MCP tool came.');
  });
  const failures: unknown[] = [];
  loops.start((error) => failures.push(error));
  try {
    const stopTicking = await startTicking(scene);
    const plan = planFaults(cluster, options.faults, seeded(options.seed, 'faults'));
    const faults = inflictAll(plan, (line) => say(`${line} (${caller.calls.length} calls so far)`));
    await playTraffic(scene, options, faults);
    await stopTicking();
    await untilQuiet(cluster);
  } finally {
    await loops.stop();
  }
  if (failures.length > 0) throw failures[0];
  return { ...scene, loops, outside };
}

export function summaryOf({ calls, marks, runs, tasks, events, projections }: Evidence) {
  const tally = (keys: string[]) =>
    [...groupBy(keys, (key) => key)].map(([key, all]) => `${all.length} ${key}`).join(', ');
  const endOf = ({ outcome, replies }: Evidence['calls'][number]) =>
    outcome.state ? (outcome.error?.code ?? 'ok') : `refused as ${replies.at(-1)!.error?.code}`;
  return [
    `${calls.length} calls, sent ${calls.flatMap(({ replies }) => replies).length} times`,
    ...[...groupBy(calls, ({ scenario }) => scenario)].map(
      ([scenario, group]) => `  ${scenario}: ${tally(group.map(endOf))}`,
    ),
    `in all: ${tally(calls.map(endOf))}`,
    `${runs.length} runs: ${tally(runs.map(({ kind, state }) => `${kind} ${state}`))}`,
    `${tasks.length} tasks: ${tally(tasks.map(({ status }) => status))}`,
    `${marks.length} side effects, ${events.length} events, ${projections.live.length} projected rows`,
  ].join('\n');
}

export async function saveLogs({ members }: Cluster) {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-chaos-'));
  for (const { name, log } of members)
    await fs.writeFile(path.join(folder, `${name.replace(' ', '-')}.log`), log);
  return folder;
}
